package wire

import (
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseReadsTheEnvelope(t *testing.T) {
	const line = ` { "params" : {"id":1,"method":"inner"} , "\u006dethod":"tools\/call","jsonrpc":"2.0", "id":9007199254740993 } `
	m, fault := ParseClient(line, notes{})
	require.Nil(t, fault)
	assert.Equal(t, "tools/call", m.Method)
	assert.Equal(t, Value{Raw: "9007199254740993", At: strings.Index(line, "900")}, m.ID)
	assert.Equal(t, "inner", m.Params.Get("method").Text())
	assert.False(t, m.Result.Exists())
}

func TestOfDuplicateKeysTheLastCounts(t *testing.T) {
	m, fault := ParseClient(`{"jsonrpc":"2.0","id":1,"id":2,"method":"a","method":"b","params":{"name":"x","n\u0061me":"y"}}`, notes{})
	require.Nil(t, fault)
	assert.Equal(t, []string{"2", "b", "y"}, []string{m.ID.Raw, m.Method, m.Params.Get("name").Text()})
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
		_, fault := Parse(line)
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
		m, fault := Parse(c.line)
		require.NotNil(t, fault, "%.80s", c.line)
		assert.EqualValues(t, jsonrpc2.CodeParseError, fault.Code, "%.80s", c.line)
		assert.Contains(t, fault.Message, c.cause, "%.80s", c.line)
		assert.Equal(t, c.id, m.ID.Raw, "%.80s", c.line)
	}
}

func TestNestingUpToTheLimitIsValid(t *testing.T) {
	assert.NoError(t, CheckJSON(strings.Repeat("[", maxDepth)+strings.Repeat("]", maxDepth)))
}

func TestOnlyParseClientNeedsUTF8(t *testing.T) {
	const latin1 = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":\"caf\xe9\"}"
	_, fault := Parse(latin1)
	assert.Nil(t, fault)
	for _, line := range []string{latin1, "{\x00\"\x00", "\x00{\x00\"", "\xff\xfe{\x00"} {
		_, fault = ParseClient(line, notes{})
		require.NotNil(t, fault)
		assert.Contains(t, fault.Message, "not UTF-8")
	}
}

func TestKeysMatchAsAPeerWouldRespellThem(t *testing.T) {
	key := func(id string) Key { return Value{Raw: id}.Key() }
	assert.Equal(t, key(`"a"`), key(`"\u0061"`))
	assert.Equal(t, key(`0`), key(`-0`))
	assert.Equal(t, key(`10`), key(`1e1`))
	assert.Equal(t, key(`9007199254740993`), key(`9007199254740992`))
	assert.NotEqual(t, key(`1`), key(`"1"`))
	assert.NotEqual(t, key(`0`), key(`""`))
}

func TestALoneSurrogateSparesTheNextCharacter(t *testing.T) {
	assert.Equal(t, "\uFFFDA🙂", Value{Raw: `"\ud800\u0041\ud83d\ude42"`}.Text())
}

func TestACloneOutlivesItsLine(t *testing.T) {
	long := strings.Repeat("x", longMember)
	memory := []byte(`{"jsonrpc":"2.0","id":"a","method":"b","params":{"long":"` + long + `","name":"c"}}`)
	m, _ := Parse(stringOf(memory))
	m = m.Clone()
	clear(memory)
	assert.Equal(t, []string{`"a"`, "b", long, "c"}, []string{m.ID.Raw, m.Method, m.Params.Get("long").Text(), m.Params.Get("name").Text()})
}

func TestOwnMessages(t *testing.T) {
	assert.Equal(t, `{"jsonrpc":"2.0","method":"a"}`, Request("", "a", ""))
	assert.Equal(t, `{"jsonrpc":"2.0","id":-1,"method":"a","params":{"b":"<\n>"}}`, Request("-1", "a", Object(Text("b", "<\n>"))))
	assert.Equal(t, `{"jsonrpc":"2.0","id":18446744073709551616,"result":{}}`, Result("18446744073709551616", Object()))
	assert.Equal(t, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"why"}}`, Failure("null", -32700, "why"))
}
