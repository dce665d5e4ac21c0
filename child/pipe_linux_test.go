package child

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestOnlyLargeMessagesWidenAPipe(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer closeAll(reader, writer)
	go func() { _, _ = io.Copy(io.Discard, reader) }()
	stream := Stream{File: writer}
	sizeAfter := func(writes int, piece string) int {
		for range writes {
			_, err := stream.Write([]byte(piece))
			require.NoError(t, err)
		}
		size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
		require.NoError(t, err)
		return size
	}
	assert.Equal(t, sizeAfter(0, ""), sizeAfter(20, strings.Repeat("a\n", usualPipeSize)))
	assert.Equal(t, widePipeSize, sizeAfter(1, strings.Repeat("a", widenAfter)))
}
