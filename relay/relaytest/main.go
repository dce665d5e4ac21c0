//go:build unix

// Package relaytest runs the real binary between two peers that a test plays:
// the client, and each server that the binary starts.
package relaytest

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience bounds each wait for an event, so that a hang fails its own test.
const Patience = 30 * time.Second

// binDir holds the binary, and the test binary under the name "server".
var binDir string

// Binary returns the path of the program under test.
func Binary() string {
	noteSources()
	return filepath.Join(binDir, "superargs")
}

// noteSources makes a cached test result depend on the binary's source. The go
// command sees only the files that a running test reads.
var noteSources = sync.OnceFunc(func() {
	dirs := must(exec.Command("go", "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "superargs").Output())
	for dir := range strings.Lines(string(dirs)) {
		must(os.ReadDir(strings.TrimSuffix(dir, "\n")))
	}
})

// Main is a package's TestMain.
func Main(m *testing.M) {
	if filepath.Base(os.Args[0]) == "server" {
		os.Exit(lendStdio())
	}
	binDir = must(os.MkdirTemp("", "superargs"))
	build()
	check(os.Symlink(must(os.Executable()), filepath.Join(binDir, "server")))
	check(os.Setenv("PATH", binDir+":"+os.Getenv("PATH")))
	check(os.Setenv("GORACE", "atexit_sleep_ms=0"))
	code := m.Run()
	check(os.RemoveAll(binDir))
	os.Exit(code)
}

// Race reports whether the tests, and so the binary, run under the race detector.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func build() {
	args := []string{"build", "-o", filepath.Join(binDir, "superargs"), "-buildvcs=false"} // so the version is always (devel)
	if Race() {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "superargs")...).CombinedOutput(); err != nil {
		log.Fatalf("building superargs: %v\n%s", err, out)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
