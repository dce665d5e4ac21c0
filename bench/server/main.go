// Command server answers with a prepared load, so that nearly all of the time
// measured around it belongs to the pipes and to what stands between them.
//
//	server KIND SIZE [IGNORED...]
package main

import (
	"bufio"
	"bytes"
	"os"
	"runtime"
	"strconv"

	"superargs/bench/load"
)

const (
	initialized = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"bench","version":"1"}}`
	discovered  = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":0,"cacheScope":"private"}`
)

var (
	input  [64 << 20]byte // outside the heap, where it would start a collection
	output = bufio.NewWriterSize(os.Stdout, 64<<10)
)

func main() {
	runtime.GOMAXPROCS(2) // with one, the runtime keeps interrupting a blocked read
	kind := load.Kind(os.Args[1])
	size, _ := strconv.Atoi(os.Args[2])
	prepared := load.New(kind, size)
	for held := 0; output.Flush() == nil; {
		n, err := os.Stdin.Read(input[held:])
		if err != nil {
			return
		}
		fresh := input[held : held+n]
		if bytes.IndexByte(fresh, '\n') < 0 { // far quicker than LastIndexByte
			held += n
			continue
		}
		last := bytes.LastIndexByte(fresh, '\n')
		for line := range bytes.Lines(input[:held+last+1]) {
			answer(line, kind, prepared)
		}
		held = copy(input[:], input[held+last+1:held+n])
	}
}

func answer(line []byte, kind load.Kind, l load.Load) {
	id := between(line, `"id":`, ',')
	if id == nil {
		return
	}
	switch method := string(between(line, `"method":"`, '"')); {
	case method == "initialize":
		l = load.Load{Result: initialized}
	case method == "server/discover":
		l = load.Load{Result: discovered}
	case method == "tools/list" && kind != load.Tools:
		l = load.New(load.Tools, 1)
	case kind == load.Upload:
		l = load.Text(strconv.Itoa(len(between(line, `"text":"`, '"'))))
	}
	if l.Log != "" {
		_, _ = os.Stderr.WriteString(l.Log)
	}
	for _, text := range [...]string{l.Notifications, `{"result":`, l.Result, l.Closing, `,"jsonrpc":"2.0","id":`, string(id), "}\n"} {
		_, _ = output.WriteString(text) // Flush reports a failure
	}
}

func between(line []byte, start string, end byte) []byte {
	_, rest, _ := bytes.Cut(line, []byte(start))
	text, _, _ := bytes.Cut(rest, []byte{end})
	return text
}
