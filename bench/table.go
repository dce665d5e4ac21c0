//go:build unix

package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
)

func printHeader(subjects []subject) {
	fmt.Printf("%s, CPUs: %d, %s/%s, %s, rounds: %d\n\n", cmp.Or(procField("/proc/cpuinfo", "model name"), "Unknown processor"),
		runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), *rounds)
	cells := []string{"Case"}
	for _, subject := range subjects {
		cells = append(cells, subject.name)
	}
	printCells(append(cells, "Target"))
	fmt.Println(strings.Repeat("|---", len(cells)+1) + "|")
}

func (s *scenario) printRow(subjects []subject, figures [][]float64) {
	base, suffix := typical(figures[floor]), "×"
	switch s.unit {
	case timesServer:
		base, suffix = typical(figures[alone]), "× the server"
	case megabytes:
		base, suffix = megabyte, " MB"
	}
	cells := []string{s.name}
	for i, subject := range subjects {
		cell := ""
		switch {
		case subject.isNpm && !s.suitsNpm(), !subject.wraps && s.unit == megabytes:
		case subject.isNpm && len(figures[i]) < min(npmRounds, *rounds):
			cell = "fails"
		case s.unit == megabytes:
			cell = digits(typical(figures[i])/base) + suffix
		case subject.wraps:
			cell = fmt.Sprintf("%s, **%s×**", duration(typical(figures[i])), digits(typical(figures[i])/base))
		default:
			cell = duration(typical(figures[i]))
		}
		cells = append(cells, cell)
	}
	verdict := ""
	if s.target > 0 {
		verdict = fmt.Sprintf("≤ %g%s", s.target, suffix)
		if typical(figures[ours])/base > s.target {
			verdict += ", **missed**"
		}
	}
	printCells(append(cells, verdict))
}

func printCells(cells []string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func typical(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	if *best {
		return sorted[0]
	}
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

func duration(seconds float64) string {
	if seconds < 1e-3 {
		return digits(seconds*1e6) + " µs"
	}
	return digits(seconds*1e3) + " ms"
}

// digits keeps three of them.
func digits(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%#.3g", x)
}
