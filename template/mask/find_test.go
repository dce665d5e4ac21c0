package mask

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func replaced(t require.TestingT, s *Set, text string, short bool) string {
	require.True(t, json.Valid([]byte(text)), text)
	var out strings.Builder
	at := 0
	for _, m := range s.Find(text, short) {
		require.Less(t, m.Start, m.End)
		out.WriteString(text[at:m.Start] + m.Label)
		at = m.End
	}
	out.WriteString(text[at:])
	require.True(t, json.Valid([]byte(out.String())), out.String())
	return out.String()
}

func TestFindReplacesLongSecretsInEveryString(t *testing.T) {
	for _, c := range []struct{ secret, text, want string }{
		{"123456789012", `{"n":123456789012,"s":"123456789012","123456789012":0}`, `{"n":123456789012,"s":"{{x}}","{{x}}":0}`},
		{"123456789012", `"123456789012"`, `"{{x}}"`},
		{"123456789012", `["12345678901","23456789012"]`, `["12345678901","23456789012"]`},
		{`abcde","fghij`, `["abcde","fghij","abcde\",\"fghij"]`, `["abcde","fghij","{{x}}"]`},
		{"token-abcdefg", `["\token-abcdefg","\\token-abcdefg"]`, `["\token-abcdefg","\\{{x}}"]`},
		{"00e9abcdefgh", `"\u00e9abcdefgh"`, `"\u00e9abcdefgh"`},
		{`abcdefghijk\`, `["abcdefghijk\n","abcdefghijk\\","[\"abcdefghijk\\\\\"]"]`, `["abcdefghijk\n","{{x}}","[\"{{x}}\"]"]`},
		{"aaaaaaaaaaaa", `"aaaaaaaaaaaaaaa aaaaaaaaaaaa"`, `"{{x}} {{x}}"`},
		{"pg://me:Zk39x%20pa$$!-long@h", `"password: Zk39x pa$$!-long, host: h"`, `"password: {{x}}, host: h"`},
	} {
		for _, short := range []bool{false, true} {
			assert.Equal(t, c.want, replaced(t, secretsOf(c.secret), c.text, short))
		}
	}
	s := setWith(Value{"a", "0123456789ab", true}, Value{"b", "89abcdefghij", true}, Value{"c", "a plain long value", false})
	assert.Equal(t, `"{{a}}{{b}} a plain long value"`, replaced(t, s, `"0123456789abcdefghij a plain long value"`, false))
}

func TestFindReplacesShortSecretsOnlyWhenAsked(t *testing.T) {
	image := `{"type":"image","mimeType":"image/png","data":"` + strings.Repeat("text", 20) + `"}`
	s := secretsOf("text", "type", "code", "error", "image", "42", "密码密码")
	for text, want := range map[string]string{
		`{"content":[{"type":"text","text":"text"}]}`: `{"content":[{"type":"text","text":"{{x}}"}]}`,
		`{"level" : "error", "data" : "error"}`:       `{"level" : "error", "data" : "{{x}}"}`,
		`{"code":42,"message":"42 \u5bc6码密码"}`:        `{"code":42,"message":"{{x}} {{x}}"}`,
		`{"data":{"type":"wrong code"}}`:              `{"data":{"type":"wrong {{x}}"}}`,
		image:                                         image,
	} {
		assert.Equal(t, want, replaced(t, s, text, true))
		assert.Equal(t, text, replaced(t, s, text, false))
	}
}

func TestFindDropsPaddingWithNoSecretSet(t *testing.T) {
	text := `"no {{db}}` + Padding + `_test or {{db}}` + Padding[:57] + `"`
	assert.Equal(t, `"no {{db}}_test or {{db}}"`, replaced(t, NewSet(), text, true))
	assert.Equal(t, text, replaced(t, NewSet(), text, false))
}

func TestFindAndAVeryLongSecret(t *testing.T) {
	secret := randomBase64(100 << 10)
	near := secret[:len(secret)-1] + "!"
	assert.Equal(t, `["`+near+`","{{x}}"]`, replaced(t, secretsOf(secret), `["`+near+`","`+php.encode(secret)+`"]`, false))
	// Too many near matches to try each.
	repeated := strings.Repeat("é", 50<<10)
	assert.Regexp(t, `^"é\{\{x\}\}é{0,128}"$`, replaced(t, secretsOf(repeated+"!"), `"`+repeated+repeated+`"`, false))
	backslashes := strings.Repeat(`\`, 40)
	assert.Equal(t, `"{{x}}"`, replaced(t, secretsOf(backslashes+"!"), `"`+backslashes+backslashes+`!"`, false))
}

func TestFindAllocatesNothingWithoutAMatch(t *testing.T) {
	s := secretsOf(threeSecrets...)
	text := `{"text":"ghp_A1b2C3d4E5f6 Zk39x%20pa\u0024$! \\\"a\ud83d\ude00 %zz \\uzzzz"}`
	for _, short := range []bool{false, true} {
		assert.Zero(t, testing.AllocsPerRun(10, func() { assert.Nil(t, s.Find(text, short)) }))
	}
}

func TestFindReplacesAnyEncodingAndNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		short := rapid.Bool().Draw(t, "short")
		secret := secretOf(longSecret, 30).Draw(t, "secret")
		if short {
			secret = "Z" + secretOf(2, 30).Draw(t, "short secret")
		}
		other := rapid.StringOfN(rapid.RuneFrom([]rune("ab \"\\\n,:{}ß")), 0, 40, -1)
		before, after := other.Draw(t, "before")+"¶", "¶"+other.Draw(t, "after")
		text := before + rapid.SampledFrom([]encoder{plain, query, path}).Draw(t, "percent").encode(secret) + after
		want := before + "{{x}}" + after
		for _, e := range rapid.SliceOfN(rapid.SampledFrom(jsonEncoders), 1, 3).Draw(t, "levels") {
			text, want = `{"k":["`+e.encode(text)+`",1]}`, `{"k":["`+e.encode(want)+`",1]}`
		}
		require.Equal(t, want, replaced(t, secretsOf(secret), text, short))
	})
}

func TestFindKeepsAnyJSONValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted := rapid.Custom(func(t *rapid.T) string {
			return `"` + rapid.SampledFrom(jsonEncoders).Draw(t, "encoder").encode(secretOf(0, 20).Draw(t, "string")) + `"`
		})
		items := rapid.SliceOfN(rapid.OneOf(quoted, rapid.Just("4100"), rapid.Just(`{"a":null}`)), 1, 6).Draw(t, "items")
		text := "[" + strings.Join(items, ",") + "]"
		// Secrets cut from the raw text start and end anywhere: in escapes, and outside strings.
		var secrets []string
		for range 3 {
			chars := []rune(text)
			from := rapid.IntRange(0, len(chars)-1).Draw(t, "from")
			secrets = append(secrets, string(chars[from:min(len(chars), from+rapid.IntRange(1, 20).Draw(t, "length"))]))
		}
		var was, is []any
		require.NoError(t, json.Unmarshal([]byte(text), &was))
		require.NoError(t, json.Unmarshal([]byte(replaced(t, secretsOf(secrets...), text, rapid.Bool().Draw(t, "short"))), &is))
		require.Len(t, is, len(was))
		for i := range was {
			if got, ok := is[i].(string); ok {
				for kept := range strings.SplitSeq(got, "{{x}}") {
					require.Contains(t, was[i], kept)
				}
			} else {
				require.Equal(t, was[i], is[i])
			}
		}
	})
}

var threeSecrets = []string{"ghp_A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8", "Zk39x pa$$!/\"long\"", "sk-proj-Ab3dEf6hIj9lMn2pQr5t"}

func BenchmarkFind(b *testing.B) {
	const size = 4_000_000
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	const dense = "<p class=\"a\">é \\ {\"id\":\"7\"}\t</p>\n"
	base64, large := randomBase64(size), randomBase64(100<<10)
	for _, c := range []struct {
		name    string
		secrets []string
		text    string
		short   bool
	}{
		{"100bytes", threeSecrets, "The quick brown fox jumps over the lazy dog, and again it does", false},
		{"100bytesOfError", threeSecrets, "The quick brown fox jumps over the lazy dog, and again it does", true},
		{"base64", threeSecrets, base64, false},
		{"base64OfError", threeSecrets, base64, true},
		{"base64ThenASecret", threeSecrets, base64 + threeSecrets[0], false},
		{"escapes", threeSecrets, fill(javaScript.encode(dense)), false},
		{"escapesOfDotNet", threeSecrets, fill(dotNet.encode(dense)), false},
		{"30secrets", numbered("%d-tok_en/0123456789", 30), base64, false},
		{"100KiBSecret", []string{large}, base64, false},
		{"nearMatches", threeSecrets, fill(threeSecrets[0][:39] + " "), false},
		{"100KiBNearMatches", []string{large}, fill(large[:len(large)-1] + " "), false},
		{"100KiBOfOneLetter", []string{strings.Repeat("a", 100<<10) + "b"}, fill("a"), false},
		{"matches", threeSecrets, fill(threeSecrets[0] + " "), false},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, text := secretsOf(c.secrets...), `{"content":[{"type":"text","text":"`+c.text+`"}]}`
			s.Find("0", c.short)
			b.ReportAllocs()
			for b.Loop() {
				s.Find(text, c.short)
			}
		})
	}
}
