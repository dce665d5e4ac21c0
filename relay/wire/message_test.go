package wire

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseReadsTheEnvelope(t *testing.T) {
	const line = ` { "params" : {"id":1,"method":"inner"} , "\u006dethod":"tools\/call","jsonrpc":"2.0", "id":9007199254740993 } `
	m := Parse(line)
	require.Nil(t, m.Fault())
	assert.Equal(t, "tools/call", m.Method())
	assert.Equal(t, ID("9007199254740993"), m.ID())
	assert.Equal(t, "inner", m.Params().Get("method").Text())
	assert.False(t, m.Result().Exists())
}

func TestOfDuplicateKeysTheLastCounts(t *testing.T) {
	m := Parse(`{"jsonrpc":"2.0","id":1,"id":2,"method":"a","method":"b","params":{"name":"x","n\u0061me":"y"}}`)
	require.Nil(t, m.Fault())
	assert.Equal(t, []string{"2", "b", "y"}, []string{string(m.ID()), m.Method(), m.Params().Get("name").Text()})
}

func TestValidJSONThatIsNoMessage(t *testing.T) {
	for line, cause := range map[string]string{
		`[{"jsonrpc":"2.0","id":1,"method":"ping"}]`: "batches",
		`42`:                            "one object",
		`{}`:                            "one object",
		`{"jsonrpc":2.0,"method":"a"}`:  "one object",
		`{"jsonrpc":"2.0","method":""}`: "not empty",
		`{"jsonrpc":"2.0","method":7}`:  "must be a string",
		`{"jsonrpc":"2.0","id":1}`:      "needs",
		`{"jsonrpc":"2.0","method":"a","id":null}`:    `"id" must be`,
		`{"jsonrpc":"2.0","method":"a","params":"x"}`: `"params" must be`,
	} {
		fault := Parse(line).Fault()
		require.NotNil(t, fault, line)
		assert.EqualValues(t, jsonrpc2.CodeInvalidRequest, fault.Code, line)
		assert.Contains(t, fault.Message, cause, line)
	}
}

func TestBrokenLinesGiveTheirCauseAndID(t *testing.T) {
	for _, c := range []struct{ line, cause, id string }{
		{`{"jsonrpc":"2.0","id":1,"method":"a",}`, "byte 37: a trailing comma", "1"},
		{`{"method":"a","params":{"x":[1, ]},"jsonrpc":"2.0","id":"last"}`, "a trailing comma", `"last"`},
		{`{"result":{"mean":NaN},"jsonrpc":"2.0","id":5}`, "byte 18: an unexpected character", "5"},
		{`{"params":{"path":"C:\Users"},"id":6}`, "a bad escape", "6"},
		{"{\"params\":[\"a\tb\"],\"id\":7}", "an unexpected character", "7"},
		{`{"jsonrpc":"2.0","id":8,"result":{"text":"ab`, "cut short", "8"},
		{`{"jsonrpc":"2.0","result":{},"id":12`, "cut short", ""},
		{`{"jsonrpc":"2.0","result":{},"id":12ab}`, "an unexpected character", ""},
		{`{"jsonrpc":"2.0","id":1,"result":{}}{"jsonrpc":"2.0","id":2,"result":{}}`, "more text", "1"},
		{`[dotenv] loaded {"id":3}`, "an unexpected character", ""},
		{"{\"id\":1}\r{\"id\":2}", "a bare CR", "1"},
		{"# comment", "starts with {", ""},
		{`{`, "pretty-printed", ""},
		{strings.Repeat("[", 3_000_000), "nesting deeper", ""},
		{`{"params":` + strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth) + `,"id":4}`, "nesting deeper", "4"},
	} {
		m := Parse(c.line)
		fault := m.Fault()
		require.NotNil(t, fault, "%.80s", c.line)
		assert.EqualValues(t, jsonrpc2.CodeParseError, fault.Code, "%.80s", c.line)
		assert.Contains(t, fault.Message, c.cause, "%.80s", c.line)
		assert.Equal(t, ID(c.id), m.ID(), "%.80s", c.line)
	}
}

func TestNestingUpToTheLimitIsValid(t *testing.T) {
	assert.NoError(t, CheckJSON(strings.Repeat("[", maxDepth)+strings.Repeat("]", maxDepth)))
}

func TestOnlyAClientNeedsUTF8AndAnObjectOfParams(t *testing.T) {
	const latin1, null = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"caf\xe9\"}", `{"jsonrpc":"2.0","id":1,"method":"a","params":null}`
	assert.Nil(t, Parse(latin1).Fault())
	assert.Nil(t, Parse(null).Fault())
	for line, cause := range map[string]string{
		latin1: "not UTF-8", "{\x00\"\x00": "not UTF-8", "\x00{\x00\"": "not UTF-8", "\xff\xfe{\x00": "not UTF-8",
		null: "must be an object", strings.Replace(null, "null", "[]", 1): "must be an object",
	} {
		messages, _ := readAll(NewClientReader(strings.NewReader(line)))
		require.NotNil(t, messages[0].Fault())
		assert.Contains(t, messages[0].Fault().Message, cause)
	}
}

func TestKeysMatchAsAPeerWouldRespellThem(t *testing.T) {
	for a, b := range map[ID]ID{`"a"`: `"\u0061"`, `0`: `-0`, `10`: `1e1`, `9007199254740993`: `9007199254740992`, `1`: `"1"`} {
		assert.Equal(t, a.Key(), b.Key(), a)
	}
	assert.NotEqual(t, ID(`0`).Key(), ID(`""`).Key())
	assert.NotEqual(t, ID(`"1e1"`).Key(), ID(`10`).Key())
}

func TestALoneSurrogateSparesTheNextCharacter(t *testing.T) {
	assert.Equal(t, "\uFFFDA🙂", JSON(`"\ud800\u0041\ud83d\ude42"`).Value().Text())
}

func TestWhatIsKeptOutlivesItsLineAndNothingElseCanBeRead(t *testing.T) {
	long := strings.Repeat("x", longMember)
	line := `{"jsonrpc":"2.0","id":"a","method":"b","params":{"long":"` + long + `","name":"c"}}`
	r := NewClientReader(strings.NewReader(line + "\n"))
	require.NoError(t, r.Fill())
	m := slices.Collect(r.Messages())[0]
	kept, params, id, method, name := m.Keep(), m.Params(), m.ID(), m.Method(), m.Params().Get("name").JSON()
	require.ErrorIs(t, r.Fill(), io.EOF)
	clear(r.short[:len(line)])

	assert.Equal(t, []string{`"a"`, "b", `"c"`}, []string{string(id), method, string(name)})
	assert.Equal(t, line, kept.Message().Line())
	assert.Equal(t, long, kept.Message().Params().Get("long").Text())
	assert.Panics(t, func() { m.Method() })
	assert.Panics(t, func() { params.Get("name") })
}

func TestOwnMessages(t *testing.T) {
	assert.Equal(t, `{"jsonrpc":"2.0","method":"a"}`, Request("", "a", "").Line())
	assert.Equal(t, `{"jsonrpc":"2.0","id":-1,"method":"a","params":{"b":"<\n>"}}`, Request("-1", "a", Object(Text("b", "<\n>"))).Line())
	assert.Equal(t, `{"jsonrpc":"2.0","id":18446744073709551616,"result":{}}`, Result("18446744073709551616", Object()).Line())
	assert.Equal(t, `{"jsonrpc":"2.0","id":null,"error":{"code":-32603,"message":"why"}}`, Failure("null", InternalError("why")).Line())
}
