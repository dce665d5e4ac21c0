package wire

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplicesLeaveOtherBytesAlone(t *testing.T) {
	m := Parse(`{ "result": {"n": 1.0, "tools":[ "\u0061" ], "ttl" : 5 } ,"id": 1e0,"jsonrpc":"2.0"}`)
	edits := append(m.Result().Set(Field{"ttl", "0"}, Field{"new", "{}"}), m.WithID("1")[0], m.Result().Get("tools").Append("2"))
	assert.Equal(t, `{ "result": {"n": 1.0, "tools":[ "\u0061" ,2], "ttl" : 0 ,"new":{}} ,"id": 1,"jsonrpc":"2.0"}`, m.Edited(edits...).Line())
}

func TestWith(t *testing.T) {
	for object, wanted := range map[string]string{
		``:                      `{"a":1}`,
		`null`:                  `{"a":1}`,
		`{ }`:                   `{ "a":1}`,
		`{"b":{"a":0}}`:         `{"b":{"a":0},"a":1}`,
		`{"a":null,"\u0061":3}`: `{"a":1,"\u0061":1}`,
	} {
		assert.Equal(t, wanted, string(JSON(object).Value().With(Field{"a", "1"})))
	}
}

func TestWithout(t *testing.T) {
	for array, wanted := range map[string]string{
		`{"a":0, "b":1,"c":0}`: `{"b":1}`,
		`[0]`:                  `[]`,
		`[0, 0]`:               `[]`,
		`[0, 0, 1, 2]`:         `[1, 2]`,
		`[1 , 0, 2, 0 ]`:       `[1, 2 ]`,
	} {
		assert.Equal(t, wanted, string(JSON(array).Value().Without(func(_ string, v Value) bool { return v.Is("0") })))
	}
}

// FuzzSplice makes each edit twice: in the text, and in what encoding/json decodes.
func FuzzSplice(f *testing.F) {
	for i, seed := range seeds {
		f.Add(seed, seeds[(i+1)%len(seeds)], uint64(i))
	}
	f.Fuzz(func(t *testing.T, result, added string, dropped uint64) {
		if result = stretch(result); CheckJSON(result) != nil || CheckJSON("["+added+"]") != nil || CheckJSON(added) != nil {
			t.Skip()
		}
		m := Parse(`{"jsonrpc":"2.0","result": ` + result + ` ,"id":1}`)
		if m.Fault() != nil {
			t.Skip("nested too deeply")
		}
		check := func(wanted any, edits ...Edit) {
			line := m.Edited(append(edits, m.WithID(`"new"`)...)...).Line()
			require.Equal(t, map[string]any{"jsonrpc": "2.0", "result": wanted, "id": "new"}, decode(t, line))
		}
		check(decode(t, added), m.Result().Replace(JSON(added)))
		switch value := decode(t, result).(type) {
		case map[string]any:
			fields := []Field{{"a", JSON(added)}, {"id", "0"}}
			value["a"], value["id"] = decode(t, added), json.Number("0")
			check(value, m.Result().Set(fields...)...)
			check(value, m.Result().Replace(m.Result().With(fields...)))
		case []any:
			check(append(slices.Clip(value), decode(t, added)), m.Result().Append(JSON(added)))
			kept := slices.DeleteFunc(value, picker[any](dropped))
			pick := picker[Value](dropped)
			check(kept, m.Result().Replace(m.Result().Without(func(_ string, v Value) bool { return pick(v) })))
		}
	})
}

// picker picks items by the bits of a number.
func picker[T any](bits uint64) func(T) bool {
	return func(T) bool {
		picked := bits&1 != 0
		bits >>= 1
		return picked
	}
}

func decode(t *testing.T, text string) (value any) {
	require.True(t, json.Valid([]byte(text)), text)
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}
