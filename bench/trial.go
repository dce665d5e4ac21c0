//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"superargs/bench/load"
)

const (
	identity   = `{"name":"bench","version":"1"}`
	modernMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
		`"io.modelcontextprotocol/clientInfo":` + identity + `,"io.modelcontextprotocol/clientCapabilities":{}}`
)

// A trial is one subject's turn at one scenario, in a process of its own.
type trial struct {
	*scenario
	*peer
	subject subject
	load    load.Load
	lastID  int
}

func (t *trial) request(method string, params ...string) string {
	if t.modern {
		params = append(params, modernMeta)
	}
	t.lastID++
	return `{"jsonrpc":"2.0","id":` + strconv.Itoa(t.lastID) + `,"method":"` + method + `","params":{` + strings.Join(params, ",") + "}}\n"
}

// work returns the next request of the scenario.
func (t *trial) work() string {
	if t.kind == load.Tools {
		return t.request("tools/list")
	}
	text := "hello"
	if t.kind == load.Upload {
		text = load.Blob(t.size)
	}
	call := `"name":"search_0","arguments":{"text":"` + text + `"}`
	if t.real {
		call = `"name":"list_allowed_directories","arguments":{}`
	}
	if t.callTool && t.subject.wraps {
		call = `"name":"call_tool","arguments":{` + call + "}"
	}
	return t.request("tools/call", call)
}

func (t *trial) expectReply(line []byte, id int) {
	if t.real {
		t.expect(line, scratch)
		return
	}
	t.expect(line, t.load.Result, `"id":`+strconv.Itoa(id)+"}\n")
}

func (t *trial) greet() {
	method, params := "initialize", []string{`"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":` + identity}
	if t.modern {
		method, params = "server/discover", nil
	}
	reply, _ := t.exchange(t.request(method, params...), 1)
	t.expect(reply, `"capabilities"`)
	if !t.modern {
		t.exchange(`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n", 0)
	}
	if t.secrets != nil && t.subject.wraps {
		var values []string
		for i, secret := range t.secrets {
			values = append(values, fmt.Sprintf(`"s%d":"%s"`, i, secret))
		}
		t.updateWith(values...)
	}
}

func (t *trial) update() {
	values := make([]string, t.values)
	for i := range values {
		values[i] = fmt.Sprintf(`"v%d":"%s"`, i, load.Secret(i))
	}
	t.updateWith(values...)
}

func (t *trial) updateWith(values ...string) {
	const announcements = 3
	output, _ := t.exchange(t.request("tools/call", `"name":"update_args","arguments":{`+strings.Join(values, ",")+"}"), announcements+1)
	t.expect(output, "Updated successfully.")
}

// roundTrip times one request, with the notifications that come before its reply.
func (t *trial) roundTrip() time.Duration {
	output, took := t.exchange(t.work(), strings.Count(t.load.Notifications, "\n")+1)
	t.expect(output, t.load.Notifications)
	t.expectReply(output, t.lastID)
	return took
}

// mean leaves out a first run, in which buffers grow, and cuts a slow subject short after a second.
func mean(count int, run func() time.Duration) float64 {
	run()
	runs, total, least := 0, 0.0, math.Inf(1)
	for ; runs < count && total < 1; runs++ {
		took := run().Seconds()
		total, least = total+took, min(least, took)
	}
	if *best {
		return least
	}
	return total / float64(runs)
}

func startUp(t *trial) float64 {
	t.greet()
	t.roundTrip()
	return time.Since(t.started).Seconds()
}

func roundTrips(count int) func(*trial) float64 {
	return func(t *trial) float64 {
		t.greet()
		return mean(count, t.roundTrip)
	}
}

func firstRoundTrip(t *trial) float64 {
	t.greet()
	return t.roundTrip().Seconds()
}

func pipelined(count int) func(*trial) float64 {
	return func(t *trial) float64 {
		t.greet()
		t.roundTrip()
		id := t.lastID
		var burst strings.Builder
		for range count {
			burst.WriteString(t.work())
		}
		output, took := t.exchange(burst.String(), count)
		for line := range bytes.Lines(output) {
			id++
			t.expectReply(line, id)
		}
		return took.Seconds()
	}
}

// afterUpdate times an update and a call. A subject that can't update is timed from its own start.
func afterUpdate(t *trial, update func()) float64 {
	own := startUp(t)
	if !t.subject.wraps {
		return own
	}
	began := time.Now()
	update()
	t.roundTrip()
	return time.Since(began).Seconds()
}

func restart(t *trial) float64 { return afterUpdate(t, t.update) }

func switchProfile(t *trial) float64 {
	return afterUpdate(t, func() { t.updateWith(`"profile":"p1"`) })
}

// connectWithProbe opens as Claude Code does. Behind a wrapper, the server has no folder and exits.
func connectWithProbe(t *trial) float64 {
	t.exchange(t.request("server/discover", modernMeta), 1)
	t.greet()
	return time.Since(t.started).Seconds()
}

func logFlood(t *trial) float64 {
	t.greet()
	wanted := t.load.Log
	if t.subject.wraps {
		t.update()
		var labels []string
		for i := range load.Secrets {
			labels = append(labels, load.Secret(i), fmt.Sprintf("{{v%d}}", i))
		}
		wanted = strings.NewReplacer(labels...).Replace(wanted)
		const lifecycleLines = 4 // running, restarting, stopped, running
		_, err := readLines(t.stderr, stderrBuffer, lifecycleLines)
		t.err = errors.Join(t.err, err)
	}
	lines, began := strings.Count(wanted, "\n"), time.Now()
	t.exchange(t.work(), 0)
	log, err := readLines(t.stderr, stderrBuffer, lines)
	took := time.Since(began)
	t.err = errors.Join(t.err, err)
	reply, _ := t.exchange("", 1)
	t.expectReply(reply, t.lastID)
	t.expect(log, wanted)
	return took.Seconds()
}

func idleMemory(t *trial) float64 {
	startUp(t)
	time.Sleep(100 * time.Millisecond)
	return t.memory("VmRSS")
}

// peakMemory follows large results and large requests, to which the server gives the same answer.
func peakMemory(t *trial) float64 {
	roundTrips(10)(t)
	for range 10 {
		reply, _ := t.exchange(t.request("tools/call", `"name":"search_0","arguments":{"text":"`+load.Blob(t.size)+`"}`), 1)
		t.expectReply(reply, t.lastID)
	}
	return t.memory("VmHWM")
}
