package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/stretchr/testify/require"
)

var seeds = []string{
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":{"b":[1,-0.5e+3,true,null,"~"]}}}`,
	` { "result" : { "tools" : [ { "name" : "~" } , [ ] , { } ] , "a":1, "a" : "~" } , "jsonrpc" : "2.0" , "id" : "\u0061" } `,
	`{"jsonrpc":"2.0","id":null,"error":{"code":-1,"message":"^\"\\\/\b\f\n\r\t\ud83d\ude42\ud800é^"}}`,
	`{"jsonrpc":"2.0","\u006dethod":"a","params":[false,"^~^"],"method":"b"}`,
	`{"jsonrpc":"2.0","params":{"a":1,"b":2},"result":{"params":{"c":3}},"p\u0061rams":{"b":"~","params":{"d":4},"b":5}}`,
	`{"jsonrpc":"2.0","method":"a","params":{"a":1},"params":null}`,
	`{"params":{"a":"\x",},"id":2}`, `{0"0"0 "id"AA"0"`, `[1, 2 ,3]`, `{"a":null}`, `[]`, `{ }`, `"\u12`, "01",
}

// stretch lets a short input reach the code for long members and long runs of escapes.
func stretch(text string) string {
	text = strings.Replace(text, "~", strings.Repeat("x", longMember-5), 3)
	return strings.Replace(text, "^", strings.Repeat(`\n\u00e9a`, 56), 3)
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		line = stretch(line)
		m := Parse(line)
		fault := m.Fault()
		valid := json.Valid([]byte(line))
		require.Equal(t, valid, fault == nil || fault.Code != jsonrpc2.CodeParseError)
		require.Equal(t, valid && utf8.ValidString(line), CheckJSON(line) == nil)
		require.True(t, m.ID() == "" || json.Valid([]byte(m.ID())), "an id to answer to")

		var members map[string]json.RawMessage
		if json.Unmarshal([]byte(line), &members) != nil {
			require.NotNil(t, fault)
			return
		}
		require.Equal(t, isMessage(members), fault == nil)
		for key, value := range map[string]Value{"id": {m, m.src.id}, "params": m.Params(), "result": m.Result(), "error": m.Error()} {
			require.Equal(t, string(members[key]), value.raw())
			if utf8.ValidString(line) {
				requireSameContent(t, value, 5)
			}
		}
	})
}

func isMessage(members map[string]json.RawMessage) bool {
	var version, method string
	_, _ = json.Unmarshal(members["jsonrpc"], &version), json.Unmarshal(members["method"], &method)
	absentOrStarts := func(key, firsts string) bool {
		return members[key] == nil || strings.IndexByte(firsts, members[key][0]) >= 0
	}
	isRequest := method != "" && absentOrStarts("id", `"-0123456789`)
	isReply := members["method"] == nil && (members["result"] != nil || members["error"] != nil)
	return version == "2.0" && (isRequest || isReply) && absentOrStarts("params", "{[n")
}

func requireSameContent(t *testing.T, v Value, depth int) {
	var text string
	var items []json.RawMessage
	var members map[string]json.RawMessage
	switch {
	case depth == 0:
	case json.Unmarshal([]byte(v.raw()), &text) == nil:
		require.Equal(t, text, v.Text())
	case json.Unmarshal([]byte(v.raw()), &items) == nil:
		ours := slices.Collect(v.Items())
		require.Len(t, ours, len(items))
		for i, item := range ours {
			require.Equal(t, string(items[i]), item.raw())
			requireSameContent(t, item, depth-1)
		}
	case json.Unmarshal([]byte(v.raw()), &members) == nil:
		require.Len(t, maps.Collect(v.Members()), len(members))
		for key, raw := range members {
			require.Equal(t, string(raw), v.Get(key).raw())
			requireSameContent(t, v.Get(key), depth-1)
		}
	}
}

// Strings are scanned by words and blocks, so each byte is tried at each offset, in each state.
func TestEveryByteAtEveryPlaceOfAString(t *testing.T) {
	var offsets []int
	for i := range 40 {
		offsets = append(offsets, i, 256+i)
	}
	for _, opening := range []string{"", `\`, `\n`, `\u`, `\u0`, `\u0a`, `\u0aF`, "é"} {
		for _, offset := range offsets {
			for _, tail := range []string{`"`, `000 and more than one word of plain text"`} {
				text := []byte(`"` + strings.Repeat("x", offset) + opening + "?" + tail)
				for c := range 256 {
					text[len(text)-len(tail)-1] = byte(c)
					if s := (scanner{text: string(text), spaces: anySpaces}); json.Valid(text) != (s.finish(s.value(0, 0)) == nil) {
						require.Failf(t, "encoding/json disagrees", "%q: %v", text, s.fault)
					}
				}
			}
		}
	}
}
