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

	values   int      // how many placeholders the command has
	secrets  []string // each fills a placeholder of its own, before the clock starts
	profiles int
	real     bool // the server is server-filesystem through npx, which interop/ installs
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
	{name: "20,000 notifications", target: 2.5, measure: roundTrips(2), kind: load.Notifications, size: 20_000},
	{name: "4 MB result, small JSON values", target: 2.5, measure: roundTrips(5), kind: load.Rows, size: 4 * megabyte},
	{name: "call_tool: 4 MB request", target: 1.7, measure: roundTrips(5), kind: load.Upload, size: 4 * megabyte, callTool: true},
	{name: "4 MB result, a session's first", target: 1.7, measure: firstRoundTrip, kind: load.Base64, size: 4 * megabyte},
	{name: "three secrets: one small call", target: 1.4, measure: roundTrips(1000), secrets: load.Tokens(3, 40)},
	{name: "three secrets: 20,000 pipelined calls", target: 4, measure: pipelined(20_000), secrets: load.Tokens(3, 40)},
	{name: "three secrets: list of 100 tools", target: 2.5, measure: roundTrips(100), kind: load.Tools, size: 100, secrets: load.Tokens(3, 40)},
	{name: "three secrets: 4 MB result, base64", target: 2, measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, secrets: load.Tokens(3, 40)},
	{name: "three secrets: 4 MB result, dense with escapes", target: 2.5, measure: roundTrips(5), kind: load.Escapes, size: 4 * megabyte, secrets: load.Tokens(3, 40)},
	{name: "npx: connect with a probe, a value unset", target: 1.2, unit: timesServer, measure: connectWithProbe, real: true},
	{name: "npx: switch of profile, then the first call", target: 1.2, unit: timesServer, measure: switchProfile, real: true, profiles: 2},
	{name: "update, then the first call", target: 3, unit: timesServer, measure: restart, values: 1},
	{name: "resident memory, idle", target: 10, unit: megabytes, measure: idleMemory, kind: load.Tools, size: 10, values: 1},
	{name: "peak memory after 4 MB messages", target: 32, unit: megabytes, measure: peakMemory, kind: load.Base64, size: 4 * megabyte},

	{name: "200,000 pipelined calls", measure: pipelined(200_000)},
	{name: "list of 2,000 tools", measure: roundTrips(10), kind: load.Tools, size: 2000, values: 1},
	{name: "list of 20,000 tools", measure: roundTrips(3), kind: load.Tools, size: 20_000, values: 1},
	{name: "40 MB result, a session's first", measure: firstRoundTrip, kind: load.Base64, size: 40 * megabyte},
	{name: "4 MB result, not ASCII", measure: roundTrips(5), kind: load.Unicode, size: 4 * megabyte},
	{name: "modern era: one small call", measure: roundTrips(1000), modern: true},
	{name: "modern era: 20,000 pipelined calls", measure: pipelined(20_000), modern: true},
	{name: "modern era: 200,000 pipelined calls", measure: pipelined(200_000), modern: true},
	{name: "modern era: list of 100 tools", measure: roundTrips(100), kind: load.Tools, size: 100, values: 1, modern: true},
	{name: "modern era: list of 1,000 tools", measure: roundTrips(20), kind: load.Tools, size: 1000, values: 1, modern: true},
	{name: "modern era: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, modern: true},
	{name: "modern era: 40 MB result", measure: roundTrips(2), kind: load.Base64, size: 40 * megabyte, modern: true},
	{name: "call_tool: one small call", measure: roundTrips(1000), callTool: true},
	{name: "call_tool: 40 MB request", measure: roundTrips(2), kind: load.Upload, size: 40 * megabyte, callTool: true},
	{name: "shell: spawn, 2 placeholders", measure: startUp, kind: load.Tools, size: 10, values: 2, shell: true},
	{name: "shell: spawn, 20 placeholders", measure: startUp, kind: load.Tools, size: 10, values: 20, shell: true},
	{name: "shell: update, 2 values", unit: timesServer, measure: restart, values: 2, shell: true},
	{name: "shell: update, 20 values", unit: timesServer, measure: restart, values: 20, shell: true},
	{name: "200,000 notifications", measure: roundTrips(1), kind: load.Notifications, size: 200_000},
	{name: "4 MB of stderr, 20 masked values", measure: logFlood, kind: load.Log, size: 4 * megabyte, values: load.Secrets},
	{name: "40 MB of stderr, 20 masked values", measure: logFlood, kind: load.Log, size: 40 * megabyte, values: load.Secrets},
	{name: "30 secrets: 4 MB result", measure: roundTrips(5), kind: load.Escapes, size: 4 * megabyte, secrets: load.Tokens(30, 40)},
	{name: "30 secrets: 40 MB result", measure: roundTrips(2), kind: load.Escapes, size: 40 * megabyte, secrets: load.Tokens(30, 40)},
	{name: "a 10 KiB secret: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, secrets: load.Tokens(1, 10<<10)},
	{name: "a 100 KiB secret: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, secrets: load.Tokens(1, 100<<10)},
	{name: "near matches: 4 MB result", measure: roundTrips(5), kind: load.NearMatches, size: 4 * megabyte, secrets: load.Tokens(3, 40)},
	{name: "near matches: 40 MB result", measure: roundTrips(2), kind: load.NearMatches, size: 40 * megabyte, secrets: load.Tokens(3, 40)},
	{name: "three secrets: 20,000 notifications", measure: roundTrips(2), kind: load.Notifications, size: 20_000, secrets: load.Tokens(3, 40)},
	{name: "switch among 100 profiles", unit: timesServer, measure: switchProfile, profiles: 100},
	{name: "switch among 1,000 profiles", unit: timesServer, measure: switchProfile, profiles: 1000},
	{name: "sockets: one small call", measure: roundTrips(1000), sockets: true},
	{name: "sockets: 20,000 pipelined calls", measure: pipelined(20_000), sockets: true},
	{name: "sockets: 4 MB result", measure: roundTrips(5), kind: load.Base64, size: 4 * megabyte, sockets: true},
	{name: "sockets: 40 MB result", measure: roundTrips(2), kind: load.Base64, size: 40 * megabyte, sockets: true},
}

// suitsNpm reports whether the scenario has a target, and uses nothing that the npm package lacks.
func (s *scenario) suitsNpm() bool { return s.target > 0 && s.secrets == nil && !s.real && !s.callTool }
