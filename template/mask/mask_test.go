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

func setOf(values ...string) *Set {
	s := NewSet()
	for _, value := range values {
		s.Add("x", value)
	}
	return s
}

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
	s := NewSet()
	s.Add("a", "abcdef")
	s.Add("b", "defghi")
	s.Add("c", "abcdef-longer")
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
	s.Add("x", "sesame")
	assert.Equal(t, "ready: ", write(": ses"))
	assert.Equal(t, "ready: {{x}}", write("ame"))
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
		unit := rapid.StringOfN(rapid.Rune().Filter(func(r rune) bool { return r != '¶' }), 4, 40, -1).Draw(t, "unit")
		value := strings.Repeat(unit, rapid.IntRange(1, 20).Draw(t, "times"))
		printed := rapid.SampledFrom(spellings(value)).Draw(t, "spelling")
		got := stream(t, setOf(value), "¶"+printed+"¶"+Padding+"¶", rapid.SliceOfN(rapid.IntRange(1, 300), 1, 8).Draw(t, "reads")...)
		require.Regexp(t, `^¶(\{\{x\}\})+¶¶$`, got)
	})
}

func BenchmarkWriter(b *testing.B) {
	const line = "2025-01-01T10:00:00Z INFO request handled path=/api/items status=200 took=3ms\n"
	const prefix = "/home/user/projects/notes/"
	for _, c := range []struct {
		name   string
		values []string
		text   string
	}{
		{"noValues", nil, line},
		{"20values", numbered("token-%d-0123456789", 20), line},
		{"20valuesOnEveryLine", numbered("token-%d-0123456789", 20), "token-7-0123456789 " + line},
		{"1000samePrefix", numbered(prefix+"%06d", 1000), prefix + "000500 " + prefix + "0005 " + line},
		{"16000samePrefix", numbered(prefix+"%06d", 16000), prefix + "000500 " + prefix + "0005 " + line},
		{"1KiBofOneLetter", []string{strings.Repeat("a", 1<<10)}, "a"},
		{"100KiBofOneLetter", []string{strings.Repeat("a", 100<<10)}, "a"},
	} {
		b.Run(c.name, func(b *testing.B) {
			w, read := setOf(c.values...).NewWriter(io.Discard), slices.Repeat([]byte(c.text), 64<<10/len(c.text))
			b.SetBytes(int64(len(read)))
			for b.Loop() {
				_, _ = w.Write(read)
			}
		})
	}
}

func BenchmarkAdd(b *testing.B) {
	for _, n := range []int{1000, 16000} {
		items := numbered("a/%04x", n)
		for name, values := range map[string][]string{"items": items, "oneValue": {strings.Join(items, "")}} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.Loop() {
					setOf(values...).Text("")
				}
			})
		}
	}
}
