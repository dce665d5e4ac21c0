package wire

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readerOf(parts ...io.Reader) *Reader {
	return NewReader(io.MultiReader(parts...), func() {}, func() bool { return false })
}

func readAll(t *testing.T, r *Reader) (lines []string) {
	for {
		line, err := r.Next()
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return lines
		}
		lines = append(lines, strings.Clone(line))
	}
}

func TestFramingDoesNotDependOnHowReadsFall(t *testing.T) {
	const input = "\uFEFFé東🙂\r\n\n \t\r\n\uFEFF\n a\rb \n\uFEFFlast"
	wanted := []string{"é東🙂", " a\rb ", "last"}
	assert.Equal(t, wanted, readAll(t, readerOf(iotest.OneByteReader(strings.NewReader(input)))))
	for cut := range len(input) {
		assert.Equal(t, wanted, readAll(t, readerOf(strings.NewReader(input[:cut]), strings.NewReader(input[cut:]))))
	}
}

func TestLinesAroundAndBeyondTheBuffer(t *testing.T) {
	var wanted []string
	for i, size := range []int{-3, -2, -1, 0, 1, 3 * bufferSize, 2, bufferSize, 9 * bufferSize, -bufferSize + 4, 5} {
		wanted = append(wanted, strings.Repeat("🙂abcdefghijk"[:5+i], bufferSize*2)[:bufferSize+size])
	}
	got := readAll(t, readerOf(iotest.HalfReader(strings.NewReader(strings.Join(wanted, "\r\n")))))
	require.Len(t, got, len(wanted))
	for i := range wanted {
		assert.True(t, wanted[i] == got[i], "line %d", i)
	}
}

func TestALongLineInUseIsNotOverwritten(t *testing.T) {
	a, b := strings.Repeat("a", 2*bufferSize), strings.Repeat("b", 2*bufferSize)
	r := NewReader(strings.NewReader(a+"\n"+b+"\n"), func() {}, func() bool { return true })
	first, _ := r.Next()
	second, _ := r.Next()
	assert.True(t, first == a && second == b)
	assert.LessOrEqual(t, cap(*r.spare.Load()), 2*len(b+"\n"), "a backlog of such lines must not reserve many times its size")
}

func TestABurstIsFlushedOnceAndBeforeWaiting(t *testing.T) {
	var events []string
	in := io.MultiReader(strings.NewReader("a\nb\nc"), strings.NewReader("d\ne"))
	r := NewReader(in, func() { events = append(events, "flush") }, nil)
	for range 3 {
		line, _ := r.Next()
		events = append(events, strings.Clone(line))
		assert.False(t, r.Ended())
	}
	assert.Equal(t, []string{"flush", "a", "b", "flush", "cd"}, events)
	_, _ = r.Next()
	assert.True(t, r.Ended())
}

// endless reads as an unending run of x.
type endless struct{}

var filler = strings.Repeat("x", bufferSize)

func (endless) Read(p []byte) (int, error) { return copy(p, filler), nil }

func framed(before string, size int, after string) io.Reader {
	return io.MultiReader(strings.NewReader(before), io.LimitReader(endless{}, int64(size)), strings.NewReader(after))
}

func TestTheLineLimit(t *testing.T) {
	r := readerOf(framed("\uFEFF", MaxLine, "\r\n"), framed("", MaxLine+1, "\n"), framed("start", MaxLine+3*bufferSize, "end\nnext\n"))
	line, err := r.Next()
	require.NoError(t, err)
	assert.Equal(t, MaxLine, len(line))

	_, err = r.Next()
	require.ErrorIs(t, err, ErrTooLong)

	ends, err := r.Next()
	require.ErrorIs(t, err, ErrTooLong)
	assert.True(t, strings.HasPrefix(ends, "start") && strings.HasSuffix(ends, "end"))
	assert.LessOrEqual(t, len(ends), 3*bufferSize)
	assert.Equal(t, []string{"next"}, readAll(t, r))

	r = readerOf(endless{})
	r.StopAtLimit = true
	_, err = r.Next()
	assert.ErrorIs(t, err, ErrTooLong)
}
