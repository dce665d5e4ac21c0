package mask

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed and the number of checks. Flags on the command line come later, and win.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func valuesOf(secret bool, texts ...string) (values []Value) {
	for _, text := range texts {
		values = append(values, Value{"x", text, secret})
	}
	return values
}

func setWith(values ...Value) *Set {
	s := NewSet()
	s.Use(values)
	return s
}

func setOf(texts ...string) *Set     { return setWith(valuesOf(false, texts...)...) }
func secretsOf(texts ...string) *Set { return setWith(valuesOf(true, texts...)...) }

func numbered(format string, n int) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = fmt.Sprintf(format, i)
	}
	return all
}

// stream masks text in reads of the given sizes, taken in turn.
func stream(t require.TestingT, s *Set, text string, sizes ...int) string {
	var out strings.Builder
	w := s.NewWriter(&out)
	for i := 0; text != ""; i++ {
		n, err := w.Write([]byte(text[:min(len(text), sizes[i%len(sizes)])]))
		require.NoError(t, err)
		text = text[n:]
	}
	require.NoError(t, w.Close())
	return out.String()
}

func TestSpellingsAreMasked(t *testing.T) {
	for value, printed := range map[string][]string{
		"four":    {"four"},
		"密码密码":    {"密码密码", `\u5bc6\u7801\u5bc6\u7801`, "%E5%AF%86%E7%A0%81%E5%AF%86%E7%A0%81"},
		" pad \n": {" pad \n"},
		"token\n": {"token", `token\n`},
		"p@ss/w rd'!": {
			"p%40ss%2Fw%20rd%27%21", "p%40ss%2fw%20rd%27%21", "p%40ss%2Fw+rd%27%21", "p%40ss%2Fw%20rd'!", "p%40ss/w%20rd%27%21",
		},
		"a\"b\\<😀\x01": {`a\"b\\<😀\u0001`, `a\"b\\\u003c😀\u0001`, `a\"b\\<\ud83d\ude00\u0001`, `a\"b\\<😀\x01`, `a"b\\<😀\u0001`},
		"-----BEGIN-----\r\nMIIEvQIBADAN\r\nBgkqhkiG9w0B\r\n": {"MIIEvQIBADAN", "BgkqhkiG9w0B"},
		"postgres://me:p%40ss!@host/db":                       {"p%40ss!", "p@ss!"},
		"postgres://me:p@ss/w#rd@host":                        {"p@ss/w#rd"},
		"redis://:hunter2@host":                               {"hunter2"},
	} {
		for _, text := range printed {
			assert.Equal(t, "[{{x}}]", setOf(value).Text("["+text+"]"), "%q as %q", value, text)
			assert.Equal(t, "[{{x}}]", stream(t, setOf(value), "["+text+"]", 1), "%q as %q", value, text)
		}
	}
}

func TestShortTextIsLeftAlone(t *testing.T) {
	const text = "abc 密码 short me host sesam"
	assert.Equal(t, text, setOf("abc", "密码", "", "short\nand a long line", "pg://me:sesame@host").Text(text))
}

func TestOverlappingSecretsAreHiddenWhole(t *testing.T) {
	s := setWith(Value{Name: "a", Text: "abcdef"}, Value{Name: "b", Text: "defghi"}, Value{Name: "c", Text: "abcdef-longer"})
	assert.Equal(t, "{{a}}{{b}} {{c}} {{a}}-long {{a}}{{a}}", s.Text("abcdefghi abcdef-longer abcdef-long abcdefabcdef"))
}

func TestASecretCutShortIsMasked(t *testing.T) {
	assert.Equal(t, "got {{x}}", setOf("0123456789").Text("got 01234567"))
	long := strings.Join(numbered("%d,", 1000), "")
	assert.Equal(t, "[{{x}}]", stream(t, setOf(long), "["+long+"]", 100))
	assert.Less(t, len(setOf(long).Text(long[500:3000]+"…")), 2*pieceSize)
}

func TestNoPaddingIsLeftOver(t *testing.T) {
	require.Greater(t, len(Padding), 255)
	s := setOf("unset", "t_unset_u")
	for text, want := range map[string]string{
		"no {{dir}}" + Padding + "\n":                  "no {{dir}}\n",
		"{{a}}" + Padding + "{{b}}" + Padding:          "{{a}}{{b}}",
		"{{env}}" + Padding + "_unit":                  "{{env}}_unit",
		`database "{{db}}` + Padding[:57] + `" absent`: `database "{{db}}" absent`,
	} {
		assert.Equal(t, want, s.Text(text))
		assert.Equal(t, want, stream(t, s, text, 1))
	}
	for cut := 12; cut < len(Padding)-18; cut++ {
		assert.Equal(t, "{{x}}\n.", NewSet().Text("{{x}}"+Padding[:cut]+"\n"+Padding[cut:]+"."), cut)
	}
}

func TestOnlyWhatMayStartASecretIsHeldBack(t *testing.T) {
	var out strings.Builder
	s := NewSet()
	w := s.NewWriter(&out)
	write := func(text string) string {
		_, err := io.WriteString(w, text)
		require.NoError(t, err)
		return out.String()
	}
	assert.Equal(t, "ready", write("ready"))
	s.Use(valuesOf(true, "sesame"))
	assert.Equal(t, "ready: ", write(": ses"))
	assert.Equal(t, "ready: {{x}}", write("ame"))
	assert.Equal(t, "ready: {{x}} ses\n", write(" ses\n"), "a whole line never waits")
	assert.Equal(t, "ready: {{x}} ses\n  {{x}} Code: ", write("  ame Code: "))
}

// hideNaively marks every byte of every occurrence, and drops those.
func hideNaively(text string, secrets []string) string {
	hidden := make([]bool, len(text))
	for at := range text {
		for _, secret := range secrets {
			for i := 0; i < len(secret) && strings.HasPrefix(text[at:], secret); i++ {
				hidden[at+i] = true
			}
		}
	}
	var kept []byte
	for at := range text {
		if !hidden[at] {
			kept = append(kept, text[at])
		}
	}
	return string(kept)
}

func TestAnyReadsHideExactlyTheSecrets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Two letters make secrets share prefixes and overlap.
		secrets := rapid.SliceOfN(rapid.StringMatching("[ab]{4,10}"), 1, 8).Draw(t, "secrets")
		piece := rapid.OneOf(rapid.SampledFrom(secrets), rapid.StringMatching("[ab ]{1,5}"))
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "text"), "") + "\n"
		s := setOf(secrets...)
		got := stream(t, s, text, rapid.SliceOfN(rapid.IntRange(1, 20), 1, 8).Draw(t, "reads")...)
		require.Equal(t, s.Text(text), got)
		require.Equal(t, hideNaively(text, secrets), strings.ReplaceAll(got, "{{x}}", ""))
	})
}

func TestAnyValueIsHiddenInAnyReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// A short unit, repeated, also gives values of several pieces.
		unit := rapid.StringOfN(rapid.Rune().Filter(func(r rune) bool { return r != '¶' && !unicode.IsSpace(r) }), 4, 40, -1).Draw(t, "unit")
		value := strings.Repeat(unit, rapid.IntRange(1, 10).Draw(t, "times"))
		printed := rapid.SampledFrom(encoders).Draw(t, "encoder").encode(value)
		got := stream(t, setOf(value), "¶"+printed+"¶"+Padding+"¶", rapid.SliceOfN(rapid.IntRange(50, 300), 1, 8).Draw(t, "reads")...)
		require.Regexp(t, `^¶(\{\{x\}\})+¶¶$`, got)
	})
}

func TestPartsOfASecretAreHidden(t *testing.T) {
	const token = "ghp_A1b2C3d4E5f6G7h8I9j0"
	for _, c := range []struct{ secret, text, want string }{
		{token, "t = 'ghp_A1b2C3…', …h8I9j0 and d4E5f6G7.", "t = '{{x}}…', …h8I9j0 and {{x}}."},
		{"Zk39x pa$$!", "pg://a:Zk39x%20pa$$!@h/d?p=Zk39x+pa%24%24%21", "pg://a:{{x}}@h/d?p={{x}}"},
		{"ab/cd/ef/gh", `"ab\/cd\/ef\/gh" "ab\\\/cd\\\/ef\\\/gh"`, `"{{x}}" "{{x}}"`},
		{"100%41\\new", `100%41\new 100%2541%5Cnew 100%41\\new`, "{{x}} {{x}} {{x}}"},
		{"token123", `C:\token123`, `C:\{{x}}`},
		{"q7", "pin q7, %717, q", "pin {{x}}, {{x}}, q"},
		{"😀", `\ud83d\ude00 \\uD83D\\uDE00 \ud83d\ude01`, `{{x}} {{x}} \ud83d\ude01`},
		// As Python's rich prints them.
		{token, "INFO     ghp_A r.py:8\n         1b2C3d4E5f6G7h8I       \n         9j0 for it\n", "INFO     {{x}} r.py:8\n         {{x}}       \n         {{x}} for it\n"},
		{"Zk39x pa$$!", "│ with Zk39x   │\n│ pa$$! and    │\n", "│ with {{x}}   │\n│ {{x}} and    │\n"},
		{"Zk39x pa$$!", "pg://a:Zk39x%2\r\n0pa$$!@h\r\n", "pg://a:{{x}}\r\n{{x}}@h\r\n"},
	} {
		assert.Equal(t, c.want, secretsOf(c.secret).Text(c.text))
	}
}

func TestAnyURLsPasswordIsHidden(t *testing.T) {
	for text, want := range map[string]string{
		"to redis://:pw@host/0 and pg://me:p@ss/w#rd@host":  "to redis://:***@host/0 and pg://me:***@host",
		`{"dsn":"pg:\/\/me:1234@h\/db","by":"a@b"}`:         `{"dsn":"pg:\/\/me:***@h\/db","by":"a@b"}`,
		"jdbc:mysql://h:3306/db?user=a@b&password=pw&ssl=1": "jdbc:mysql://h:3306/db?user=a@b&password=***&ssl=1",
		"jdbc:sqlserver://h:1433;user=a@b;password=pw;x=1":  "jdbc:sqlserver://h:1433;user=a@b;password=***;x=1",
		"https://me@corp:pw@registry/@scope/pkg":            "https://me@corp:***@registry/@scope/pkg",
		"pg://me:sesame@host":                               "pg://me:{{x}}@host",
		"pg://me:{{pw}}" + Padding + "@host":                "pg://me:{{pw}}@host",
	} {
		assert.Equal(t, want, secretsOf("sesame").Text(text))
		assert.Equal(t, want, stream(t, secretsOf("sesame"), text, 1))
	}
	assert.Equal(t, "pg://me:***\n    ***@host", NewSet().Text("pg://me:longpass\n    word@host"))
	const harmless = `http://h:80/@me http://[::1]:80/a@b ssh://git@h/a:b@c "http://h:80","a@b" http://h: ask a@b`
	assert.Equal(t, harmless, NewSet().Text(harmless))
}

// wrap folds text as rich does: each line is padded and indented, and the first names its source.
func wrap(text string, first, width int) string {
	chars := []rune(text)
	first = min(first, len(chars))
	lines := []string{"INFO " + string(chars[:first]) + "  server.py:9\n"}
	for line := range slices.Chunk(chars[first:], width) {
		lines = append(lines, "     "+string(line)+"      \n")
	}
	return strings.Join(lines, "")
}

func TestNoRunOfAMangledSecretShows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := []rune(secretOf(1, 60).Draw(t, "secret"))
		run := min(len(secret), runLength)
		from := rapid.IntRange(0, len(secret)-run).Draw(t, "from")
		var chars []string // each in a spelling of its own
		for _, char := range secret[from:rapid.IntRange(from+run, len(secret)).Draw(t, "to")] {
			chars = append(chars, rapid.SampledFrom(append(encoders, everyByte, everyUnit)).Draw(t, "encoder").encode(string(char)))
		}
		printed, s := "¶"+strings.Join(chars, "")+"¶", secretsOf(string(secret))
		reads := rapid.SliceOfN(rapid.IntRange(1, 50), 1, 8).Draw(t, "reads")
		require.Regexp(t, `^¶(\{\{x\}\})+¶$`, stream(t, s, printed, reads...))

		wrapped := wrap(printed, rapid.IntRange(1, 60).Draw(t, "first"), rapid.IntRange(90, 120).Draw(t, "width"))
		left := strings.NewReplacer("INFO", "", "server.py:9", "", "{{x}}", "", " ", "", "\n", "")
		require.Equal(t, "¶¶", left.Replace(s.Text(wrapped)), wrapped)
	})
}

func TestMalformedStringsStayInBounds(t *testing.T) {
	part := rapid.SampledFrom(strings.Split(`pg:// :\/\/ : @ / ? & ; = pwd= ' " { } \ \u % 41 a é @tcp( │ a.py:1 jdbc:oracle:`+" \n \xff", " "))
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.OneOf(part, rapid.Just(" ")), 0, 20).Draw(t, "text"), "")
		s := setOf(text)
		require.Regexp(t, `^¶\n(?s:.*)¶$`, stream(t, s, "¶\n"+text+" \n¶", 3))
		for _, m := range s.Find(`"`+text, true) {
			require.LessOrEqual(t, m.End, len(text))
		}
	})
}

func BenchmarkWriter(b *testing.B) {
	const line = "2025-01-01T10:00:00Z INFO request handled path=/api/items status=200 took=3ms\n"
	const prefix = "/home/user/projects/notes/"
	tokens := numbered("token-%d-0123456789", 20)
	for _, c := range []struct {
		name string
		set  *Set
		text string
	}{
		{"noValues", setOf(), line},
		{"20values", setOf(tokens...), line},
		{"20valuesOnEveryLine", setOf(tokens...), "token-7-0123456789 " + line},
		{"20secrets", secretsOf(tokens...), line},
		{"20secretsOnEveryLine", secretsOf(tokens...), "token-7-0123456789 " + line},
		{"100KiBSecret", secretsOf(randomBase64(100 << 10)), line},
		{"urls", secretsOf(tokens...), "GET https://example.com/api/items?page=2 " + line},
		{"escapes", secretsOf(tokens...), `{"level":"info","msg":"{\"path\":\"/api/items\",\"status\":200}\n"}` + "\n"},
		{"1000samePrefix", setOf(numbered(prefix+"%06d", 1000)...), prefix + "000500 " + prefix + "0005 " + line},
		{"16000samePrefix", setOf(numbered(prefix+"%06d", 16000)...), prefix + "000500 " + prefix + "0005 " + line},
		{"1KiBofOneLetter", setOf(strings.Repeat("a", 1<<10)), "a"},
		{"100KiBofOneLetter", setOf(strings.Repeat("a", 100<<10)), "a"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w, read := c.set.NewWriter(io.Discard), slices.Repeat([]byte(c.text), 64<<10/len(c.text))
			_, _ = w.Write(read)
			b.SetBytes(int64(len(read)))
			for b.Loop() {
				_, _ = w.Write(read)
			}
		})
	}
}
