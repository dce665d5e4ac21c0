//go:build unix

package main

import "superargs/bench/load"

const megabyte = 1_000_000

// A scenario is one row of the table.
type scenario struct {
	name    string
	target  float64 // 0 for none
	unit    unit
	measure func(*trial) float64 // returns seconds or bytes
	kind    load.Kind
	size    int

	values   int // how many placeholders the command has
	modern   bool
	callTool bool
	shell    bool
	sockets  bool
}

type unit int

const (
	timesFloor unit = iota
	timesServer
	megabytes
)

var scenarios = []scenario{
	{name: "spawn to first tool list", target: 2, measure: startUp, kind: load.Tools, size: 10, values: 1},
	{name: "one small call, round trip", target: 1.4, measure: roundTrips(1000)},
	{name: "20,000 pipelined calls", target: 4, measure: pipelined(20_000)},
	{name: "list of 100 tools", target: 2.5, measure: roundTrips(100), kind: load.Tools, size: 100, values: 1},
	{name: "4 MB result, base64", target: 1.5, measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte},
	{name: "4 MB result, dense with escapes", target: 2, measure: roundTrips(5), kind: load.Escapes, size: 4 * megabyte},
	{name: "4 MB request", target: 2, measure: roundTrips(5), kind: load.Upload, size: 4 * megabyte},
	{name: "40 MB result", target: 2, measure: roundTrips(2), kind: load.Base64, size: 40 * megabyte},
	{name: "update, then the first call", target: 3, unit: timesServer, measure: restart, values: 1},
	{name: "resident memory, idle", target: 10, unit: megabytes, measure: idleMemory, kind: load.Tools, size: 10, values: 1},
	{name: "peak memory after 4 MB messages", target: 32, unit: megabytes, measure: peakMemory, kind: load.Base64, size: 4 * megabyte},

	{name: "200,000 pipelined calls", measure: pipelined(200_000)},
	{name: "list of 2,000 tools", measure: roundTrips(10), kind: load.Tools, size: 2000, values: 1},
	{name: "list of 20,000 tools", measure: roundTrips(3), kind: load.Tools, size: 20_000, values: 1},
	{name: "4 MB result, a session's first", measure: firstRoundTrip, kind: load.Base64, size: 4 * megabyte},
	{name: "40 MB result, a session's first", measure: firstRoundTrip, kind: load.Base64, size: 40 * megabyte},
	{name: "4 MB result, not ASCII", measure: roundTrips(5), kind: load.Unicode, size: 4 * megabyte},
	{name: "4 MB result, small JSON values", measure: roundTrips(5), kind: load.Rows, size: 4 * megabyte},
	{name: "modern era: one small call", measure: roundTrips(1000), modern: true},
	{name: "modern era: 20,000 pipelined calls", measure: pipelined(20_000), modern: true},
	{name: "modern era: 200,000 pipelined calls", measure: pipelined(200_000), modern: true},
	{name: "modern era: list of 100 tools", measure: roundTrips(100), kind: load.Tools, size: 100, values: 1, modern: true},
	{name: "modern era: list of 1,000 tools", measure: roundTrips(20), kind: load.Tools, size: 1000, values: 1, modern: true},
	{name: "modern era: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, modern: true},
	{name: "modern era: 40 MB result", measure: roundTrips(2), kind: load.Base64, size: 40 * megabyte, modern: true},
	{name: "call_tool: one small call", measure: roundTrips(1000), callTool: true},
	{name: "call_tool: 4 MB request", measure: roundTrips(5), kind: load.Upload, size: 4 * megabyte, callTool: true},
	{name: "call_tool: 40 MB request", measure: roundTrips(2), kind: load.Upload, size: 40 * megabyte, callTool: true},
	{name: "shell: spawn, 2 placeholders", measure: startUp, kind: load.Tools, size: 10, values: 2, shell: true},
	{name: "shell: spawn, 20 placeholders", measure: startUp, kind: load.Tools, size: 10, values: 20, shell: true},
	{name: "shell: update, 2 values", unit: timesServer, measure: restart, values: 2, shell: true},
	{name: "shell: update, 20 values", unit: timesServer, measure: restart, values: 20, shell: true},
	{name: "20,000 notifications", measure: roundTrips(2), kind: load.Notifications, size: 20_000},
	{name: "200,000 notifications", measure: roundTrips(1), kind: load.Notifications, size: 200_000},
	{name: "4 MB of stderr, 20 masked values", measure: logFlood, kind: load.Log, size: 4 * megabyte, values: load.Secrets},
	{name: "40 MB of stderr, 20 masked values", measure: logFlood, kind: load.Log, size: 40 * megabyte, values: load.Secrets},
	{name: "sockets: one small call", measure: roundTrips(1000), sockets: true},
	{name: "sockets: 20,000 pipelined calls", measure: pipelined(20_000), sockets: true},
	{name: "sockets: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, sockets: true},
	{name: "sockets: 40 MB result", measure: roundTrips(2), kind: load.Base64, size: 40 * megabyte, sockets: true},
}
