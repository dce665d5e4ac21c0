package wire

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func readAll(r *Reader) (messages []Message, err error) {
	for err == nil {
		err = r.Fill()
		for msg := range r.Messages() {
			messages = append(messages, msg.Keep().Message())
		}
	}
	return messages, err
}

func linesOf(t *testing.T, parts ...io.Reader) (lines []string) {
	messages, err := readAll(NewClientReader(io.MultiReader(parts...)))
	require.ErrorIs(t, err, io.EOF)
	for _, msg := range messages {
		lines = append(lines, msg.Line())
	}
	return lines
}

func TestFramingDoesNotDependOnHowReadsFall(t *testing.T) {
	const input = "\uFEFFé東🙂\r\n\n \t\r\n\uFEFF\n a\rb \n\uFEFFlast"
	wanted := []string{"é東🙂", " a\rb ", "last"}
	assert.Equal(t, wanted, linesOf(t, iotest.OneByteReader(strings.NewReader(input))))
	for cut := range len(input) {
		assert.Equal(t, wanted, linesOf(t, strings.NewReader(input[:cut]), strings.NewReader(input[cut:])))
	}
}

func TestLinesAroundAndBeyondTheBuffer(t *testing.T) {
	var wanted []string
	for i, size := range []int{-3, -2, -1, 0, 1, 3 * bufferSize, 2, bufferSize, 9 * bufferSize, -bufferSize + 4, 5} {
		wanted = append(wanted, strings.Repeat("🙂abcdefghijk"[:5+i], bufferSize*2)[:bufferSize+size])
	}
	got := linesOf(t, iotest.HalfReader(strings.NewReader(strings.Join(wanted, "\r\n"))))
	require.Len(t, got, len(wanted))
	for i := range wanted {
		assert.True(t, wanted[i] == got[i], "line %d", i)
	}
}

func TestALongLineIsNotOverwrittenUntilItIsWritten(t *testing.T) {
	input := strings.Repeat("a", 2*bufferSize) + "\n" + strings.Repeat("b", 2*bufferSize) + "\n"
	r, o := NewClientReader(strings.NewReader(input)), NewOutbox(nil)
	for r.Fill() == nil {
		for msg := range r.Messages() {
			o.Put(msg)
		}
	}
	var written bytes.Buffer
	o.Attach(&written)
	o.Flush()
	assert.True(t, written.String() == input)
	assert.LessOrEqual(t, cap(r.long.spare.Load().data), len(input), "a backlog of such lines must not reserve many times its size")
}

func TestABurstComesInOneFill(t *testing.T) {
	var events []string
	r := NewClientReader(io.MultiReader(strings.NewReader("a\nb\nc"), strings.NewReader("d\ne")))
	for range 3 {
		_ = r.Fill()
		events = append(events, "fill")
		for msg := range r.Messages() {
			events = append(events, msg.Line())
		}
	}
	assert.Equal(t, []string{"fill", "a", "b", "fill", "cd", "fill", "e"}, events)
}

// endless reads as an unending run of x.
type endless struct{}

var filler = strings.Repeat("x", bufferSize)

func (endless) Read(p []byte) (int, error) { return copy(p, filler), nil }

func framed(before string, size int, after string) io.Reader {
	return io.MultiReader(strings.NewReader(before), io.LimitReader(endless{}, int64(size-len(before)-len(strings.TrimSpace(after)))), strings.NewReader(after))
}

func TestTheLineLimit(t *testing.T) {
	const start, end = `{"jsonrpc":"2.0","result":"`, `","id":7}`
	r := NewClientReader(io.MultiReader(
		strings.NewReader("\uFEFF"), framed(start, MaxLine, end+"\r\n"), framed(start, MaxLine+1, end+"\n"),
		framed(start, MaxLine+3*bufferSize, end+"\n"), framed(start, 100, end+"\n")))
	var tooLong []bool
	for r.Fill() == nil {
		for msg := range r.Messages() {
			assert.Equal(t, ID("7"), msg.ID())
			tooLong = append(tooLong, msg.Fault() != nil && msg.Fault().Message == ErrTooLong.Error())
		}
	}
	assert.Equal(t, []bool{false, true, true, false}, tooLong)
	assert.ErrorIs(t, NewServerReader(endless{}).Fill(), ErrTooLong)
}

func TestAServersOddOutputIsMended(t *testing.T) {
	const reply, garbled = `{"jsonrpc":"2.0","id":1,"result":{"a":"}"}}`, "garbled"
	pretty := "{\n  \"jsonrpc\": \"2.0\",\n  \"result\": {\"a\": [\n{\n}]},\n  \"id\": 1\n}"
	for _, c := range []struct {
		output, noise string
		found         []string
	}{
		{"busy..." + reply, "busy...", []string{"doubtful"}},
		{"50% {done " + reply + " ok", "50% {done  ok", []string{"doubtful"}},
		{reply + reply, "", []string{"reply", "doubtful"}},
		{"[" + reply + "]", "[]", []string{"doubtful"}},
		{pretty, "", []string{"reply"}},
		{"{\n" + pretty, "{", []string{"reply"}},
		{"{\n" + reply, "{", []string{"reply"}},
		{"{\n  a: 1\n}", "{\n  a: 1\n}", nil},
		{`{"level":"debug","id":1,"sent":` + reply + `}`, `{"level":"debug","id":1,"sent":` + reply + `}`, nil},
		{`got {"jsonrpc":"2.0","id":1,"method":"a"}`, `got {"jsonrpc":"2.0","id":1,"method":"a"}`, nil},
		{`{"id":1,"result":{}}`, `{"id":1,"result":{}}`, []string{garbled}},
		{`{"jsonrpc":"2.0","id":1,"result":{"a":"cut`, `{"jsonrpc":"2.0","id":1,"result":{"a":"cut`, []string{garbled}},
		{"{\"result\":\"a\nb\",\"jsonrpc\":\"2.0\",\"id\":1}", "{\"result\":\"a\nb\",\"jsonrpc\":\"2.0\",\"id\":1}", []string{garbled}},
	} {
		r := NewServerReader(strings.NewReader(c.output + "\n"))
		messages, _ := readAll(r)
		var found []string
		for _, msg := range messages {
			assert.Equal(t, ID("1"), msg.ID(), c.output)
			assert.NotContains(t, msg.Line(), "\n")
			switch {
			case msg.Error().Exists():
				found = append(found, garbled)
			case msg.Doubtful():
				found = append(found, "doubtful")
			default:
				found = append(found, "reply")
			}
		}
		assert.Equal(t, c.found, found, c.output)
		assert.Equal(t, c.noise, strings.TrimSpace(r.Noise()), c.output)
	}
}

func TestAServersReplyNeedsNoLineBreak(t *testing.T) {
	const reply = `{"jsonrpc":"2.0","id":1,"result":{}}`
	r := NewServerReader(io.MultiReader(strings.NewReader(reply), iotest.ErrReader(iotest.ErrTimeout)))
	require.NoError(t, r.Fill())
	for msg := range r.Messages() {
		assert.Equal(t, reply, msg.Line())
		return
	}
	t.Fatal("the reply was held back")
}

// FuzzFrame checks that a line reads the same whatever line came before it.
func FuzzFrame(f *testing.F) {
	for i, seed := range seeds {
		f.Add(seed, seed)
		f.Add(seed, strings.NewReplacer("1", "{}", `"a"`, "7", "~", "\n").Replace(seed))
		f.Add(seeds[(i+1)%len(seeds)]+"\r", seed)
	}
	f.Fuzz(func(t *testing.T, before, text string) {
		describe := func(text string) (all []string) {
			messages, _ := readAll(NewClientReader(strings.NewReader(stretch(text) + "\n")))
			for _, m := range messages {
				all = append(all, fmt.Sprintln(m.Line(), m.Fault(), m.Method(), m.ID(), m.Error().JSON(), m.Params().JSON(), m.Result().JSON(),
					m.Params().Get("name").JSON(), m.Params().Get("a").JSON(), m.Result().Get("a").JSON()))
			}
			return all
		}
		before = strings.NewReplacer("~", "", "^", "").Replace(before)
		require.Equal(t, append(describe(before), describe(text)...), describe(before+"\n"+text))
	})
}
