package mask

import (
	"slices"
	"strings"
	"sync"
)

// Sizes in bytes.
const (
	keptSize    = 16 << 10 // of the start, and at least that of the end
	excerptSize = 1536
	longestLine = 400
)

const omitted = "…"

// An Excerpt keeps the start and the end of a server's masked stderr, to quote
// in a reply. The zero value is ready, and it is safe for concurrent use.
type Excerpt struct {
	mu         sync.Mutex
	start, end []byte
	cut        bool // something between the two is lost
}

func (e *Excerpt) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	room := min(len(p), keptSize-len(e.start))
	e.start = append(e.start, p[:room]...)
	rest := p[room:]
	if len(e.end)+len(rest) > 2*keptSize {
		rest = rest[max(0, len(rest)-keptSize):]
		e.end, e.cut = slices.Delete(e.end, 0, len(e.end)+len(rest)-keptSize), true
	}
	e.end = append(e.end, rest...)
	return len(p), nil
}

// String returns the first and last lines and the first warnings, without stack frames.
func (e *Excerpt) String() string { return shorten(e.lines()) }

// Warnings returns only the lines that warn of something.
func (e *Excerpt) Warnings() string {
	return shorten(slices.DeleteFunc(e.lines(), func(line string) bool { return !warns(line) }))
}

// lines leaves out frames, empty lines and repeats.
func (e *Excerpt) lines() (lines []string) {
	e.mu.Lock()
	start, end, cut := string(e.start), string(e.end), e.cut
	e.mu.Unlock()
	if cut { // drop the broken lines on both sides, unless they are all that there is
		if last := strings.LastIndexByte(start, '\n'); last >= 0 {
			start = start[:last]
		}
		start += "\n" + omitted + "\n"
		if _, whole, _ := strings.Cut(end, "\n"); whole != "" {
			end = whole
		}
	}
	seen := map[string]bool{"": true}
	for _, line := range withoutFrames(strings.ToValidUTF8(start+end, "")) {
		if line = strings.Join(strings.Fields(line), " "); len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine*2/3]+omitted+line[len(line)-longestLine/3:], "")
		}
		if !seen[line] {
			seen[line], lines = true, append(lines, line)
		}
	}
	return lines
}

// withoutFrames drops the lines of stack traces that say where, and not why.
func withoutFrames(text string) (lines []string) {
	traceIndent := -1 // that of a heading, whose frames are indented further
	for line := range strings.Lines(text) {
		words := strings.TrimLeft(line, " \t|+")
		indent := len(line) - len(words)
		switch {
		case traceIndent >= 0 && (indent > traceIndent || strings.HasPrefix(words, "│") || strings.HasPrefix(words, "╰")):
			continue
		case strings.Contains(words, "Traceback (most recent") || strings.HasPrefix(words, "stack backtrace:"): // Python, Rust
			traceIndent = indent
			continue
		case indent > 0 && (strings.HasPrefix(words, "at ") && strings.ContainsAny(words, ":(") || strings.HasPrefix(words, "... ")): // Node, Java
		case line[0] == '\t' && strings.Contains(words, ".go:"): // Go, with the function on the line before
			lines = lines[:max(0, len(lines)-1)]
		case !strings.HasPrefix(line, "goroutine "):
			lines = append(lines, line)
		}
		traceIndent = -1
	}
	return lines
}

// shorten gives a third of the room each to warnings and to the start, and the rest to the end.
func shorten(lines []string) string {
	keep, used := make([]bool, len(lines)), 0
	take := func(i, limit int) bool {
		if size := len(lines[i]) + 1; !keep[i] && used+size <= limit {
			keep[i], used = true, used+size
		}
		return keep[i]
	}
	for i := 0; i < len(lines) && (!warns(lines[i]) || take(i, excerptSize/3)); i++ {
	}
	for i, limit := 0, used+excerptSize/3; i < len(lines) && take(i, limit); i++ {
	}
	for i := len(lines) - 1; i >= 0 && take(i, excerptSize); i-- {
	}
	for i := range lines {
		if !keep[i] {
			lines[i] = omitted
		}
	}
	return strings.Join(slices.Compact(lines), "\n")
}

func warns(line string) bool {
	const signs = "warn,error,fail,fatal,panic,critical,exception,denied,refused,invalid,unable,cannot,can't,could not,couldn't," +
		"not found,no such,not exist,not set,missing,deprecat,ignor,skipping,unauthori,forbidden,expired,timed out"
	line = strings.ToLower(line)
	return slices.ContainsFunc(strings.Split(signs, ","), func(sign string) bool { return strings.Contains(line, sign) })
}
