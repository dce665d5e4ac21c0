package child

import (
	"io"
	"os"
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
	sizeAfter := func(writes, each int) int {
		for range writes {
			_, err := stream.Write(make([]byte, each))
			require.NoError(t, err)
		}
		size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
		require.NoError(t, err)
		return size
	}
	assert.Equal(t, sizeAfter(0, 0), sizeAfter(2048, 1024))
	assert.Equal(t, widePipeSize, sizeAfter(1, widenAfter))
}
