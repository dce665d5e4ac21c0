package mask

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func excerptOf(text string) *Excerpt {
	e := new(Excerpt)
	for chunk := range slices.Chunk([]byte(text), 5000) {
		_, _ = e.Write(chunk)
	}
	return e
}

func TestStackFramesAreLeftOut(t *testing.T) {
	for text, want := range map[string]string{
		"Error: denied\r\n    at /a/b.js:45:11\r\n    at async main (file:///a.js:1:5) {\r\n  code: '28P01'\r\n}": "Error: denied\ncode: '28P01'\n}",

		"Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\n    Foo()\n    ^^^^^\nKeyError: 'x'\n": "KeyError: 'x'",

		"  | Traceback (most recent call last):\n  |   File \"a.py\", line 1, in f\n  |     g()\n  +-+--- 1 ---\n" +
			"    | Traceback (most recent call last):\n    |   File \"a.py\", line 2, in g\n    |     h()\n    | OSError: no\n": "+-+--- 1 ---\n| OSError: no",

		"ERROR  failed   r.py:13\n   ╭─ Traceback (most recent call last) ─╮\n   │ a.py:12 in f │\n   ╰──╯\n   ValueError: bad\n": "ERROR failed r.py:13\nValueError: bad",

		"panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:5 +0x25\nexit status 2\n": "panic: no\nexit status 2",

		"java.io.IOException: no\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2) ~[b.jar:1]\nCaused by: a.E: why\n\t... 3 more\n": "java.io.IOException: no\nCaused by: a.E: why",

		"Error: no\nCaused by:\n    0: bad password\nstack backtrace:\n   0: rust_begin_unwind\n   1: a::main\n             at ./src/main.rs:2:5\n": "Error: no\nCaused by:\n0: bad password",

		"Give:\n  at least one folder\n": "Give:\nat least one folder",
	} {
		assert.Equal(t, want, excerptOf(text).String())
	}
}

func TestTheStartTheCauseAndTheEndAreKept(t *testing.T) {
	for _, after := range []int{100, 5000} {
		lines := slices.Concat(numbered("loading part %d", 100), []string{"login failed"}, numbered("closing part %d", after), []string{"bye"})
		e := excerptOf(strings.Join(lines, "\n"))
		got := e.String()
		assert.Regexp(t, `(?s)^loading part 0\n.*\n…\nlogin failed\n…\n.*\nbye$`, got)
		assert.Subset(t, append(lines, omitted), strings.Split(got, "\n"), "whole lines")
		assert.InDelta(t, excerptSize, len(got), 50)
		assert.LessOrEqual(t, len(e.start)+len(e.end), 3*keptSize)
	}
}

func TestALongLineKeepsItsEnds(t *testing.T) {
	assert.Regexp(t, `^first é+…é+ last$`, excerptOf("first "+strings.Repeat("é", 5000)+" last").String())
	assert.Regexp(t, `(?s)^first é.*é last$`, excerptOf("first "+strings.Repeat("é", 500_000)+" last").String())
}

func TestWarnings(t *testing.T) {
	assert.Empty(t, new(Excerpt).String())
	assert.Empty(t, excerptOf("Server running on stdio\n").Warnings())
	assert.Equal(t, "Warning: no access to {{dir}}\nCould not read a.txt",
		excerptOf("Starting\nWarning: no access to {{dir}}\nready\nCould not read a.txt").Warnings())
}

func BenchmarkExcerpt(b *testing.B) {
	for name, size := range map[string]int{"line": 1, "flood": 1000} {
		b.Run(name, func(b *testing.B) {
			var e io.Writer = new(Excerpt)
			read := []byte(strings.Repeat("2025-01-01T10:00:00Z INFO request handled path=/api/items took=3ms\n", size))
			b.SetBytes(int64(len(read)))
			for b.Loop() {
				_, _ = e.Write(read)
			}
		})
	}
	b.Run("warnings", func(b *testing.B) {
		e := excerptOf(strings.Join(numbered("  INFO request %d handled path=/api/items took=3ms\n", 5000), ""))
		for b.Loop() {
			e.Warnings()
		}
	})
}
