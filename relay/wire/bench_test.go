package wire

import (
	"strings"
	"testing"

	"superargs/bench/load"
)

// BenchmarkRead is the cost of checking lines, with no pipe.
func BenchmarkRead(b *testing.B) {
	reply := func(l load.Load) string {
		return `{"result":` + l.Result + l.Closing + `,"jsonrpc":"2.0","id":1}` + "\n"
	}
	for _, c := range []struct{ name, text string }{
		{"notifications", load.New(load.Notifications, 1000).Notifications},
		{"replies", strings.Repeat(reply(load.New(load.Small, 0)), 1000)},
		{"tools", reply(load.New(load.Tools, 100))},
		{"rows", reply(load.New(load.Rows, 400_000))},
	} {
		b.Run(c.name, func(b *testing.B) {
			in := strings.NewReader("")
			r := NewServerReader(in)
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				in.Reset(c.text)
				_ = r.Fill()
				for range r.Messages() {
				}
			}
		})
	}
}
