// Command superargs wraps a stdio MCP server, so that its arguments are given
// during the conversation.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"superargs/child"
	"superargs/relay"
	"superargs/relay/check"
	"superargs/template"
)

const usage = `superargs wraps a stdio MCP server, so that its arguments are given during the
conversation, through a tool that fills the {{placeholders}} and restarts it.

Usage:
  superargs [flags] --stdio "COMMAND"     the command as shell text
  superargs [flags] -- WORD...            the command as words, with no quoting

Examples:
  superargs --stdio "npx -y @modelcontextprotocol/server-postgres {{databaseUrl}}"
  superargs -- API_TOKEN={{token}} uvx some-server --root={{dir:-~/notes}}
  superargs --check --allow 'env=staging|prod' -- some-server --env={{env}}

Placeholders:
  {{name}}  {{name:-default}}  {{list...}}  {{name|url}}  {{name|json}}

Flags:
`

type options struct {
	relay.Config
	stdio, era, callTool string
	describe, allow      []string
	check, help, version bool
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	var o options
	flags := o.flags()
	err := flags.Parse(args)
	switch {
	case err == nil && o.help:
		const switchSuffix = "[=true|false]" // nobody needs to write it
		fmt.Print(usage, strings.ReplaceAll(flags.FlagUsages(), switchSuffix, strings.Repeat(" ", len(switchSuffix))))
		return 0
	case err == nil && o.version:
		fmt.Println("superargs", o.Version)
		return 0
	case err == nil:
		err = o.complete(flags)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "superargs: %s\nRun superargs --help for the flags and examples.\n", strings.ReplaceAll(err.Error(), "\n", " "))
		return 2
	}

	// Several goroutines sit in blocking calls, and each keeps its processor until
	// the runtime notices. With none to spare, a round trip takes ten times as long.
	runtime.GOMAXPROCS(8)
	// SIGPIPE is caught, not ignored, since a child would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stopped, release := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer release()

	var ok bool
	if o.check {
		ok = check.Run(stopped, os.Stdout, o.Config, servingFlags(flags))
	} else {
		ok = serve(stopped, o.Config)
	}
	if !ok {
		return 1
	}
	return 0
}

func serve(stopped context.Context, config relay.Config) bool {
	session := relay.New(config, &child.Stream{File: os.Stdout}, os.Stderr)
	context.AfterFunc(stopped, session.Abort)
	go func() {
		if child.AwaitHangup(os.Stdout) {
			session.Abort()
		}
	}()
	return session.Serve(&child.Stream{File: os.Stdin})
}

func (o *options) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("superargs", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "updateArgsToolName" { // as the npm package spells it
			name = "update-args-tool-name"
		}
		return pflag.NormalizedName(name)
	})
	f.StringVar(&o.stdio, "stdio", "", "the server's `COMMAND`, as shell text")
	f.StringVar(&o.ToolName, "update-args-tool-name", relay.DefaultToolName, "the `NAME` of the tool that sets arguments")
	f.StringArrayVar(&o.describe, "describe", nil, "`NAME=TEXT` tells the model and the user about an argument; repeatable")
	f.StringArrayVar(&o.allow, "allow", nil, "`NAME=REGEX` accepts only values that match as a whole; repeatable")
	f.BoolVar(&o.Wait, "wait", false, "start no server until every argument is set")
	f.StringVar(&o.callTool, "call-tool", "auto", "`WHEN` to list call_tool, for clients that never list again: auto, always or never")
	f.StringVar(&o.era, "era", "auto", "the protocol `ERA` to announce while the server is down: auto or modern")
	f.DurationVar(&o.StartTimeout.Duration, "start-timeout", 20*time.Second, "the `TIME` that requests wait for a starting server")
	f.DurationVar(&o.DrainTimeout.Duration, "drain-timeout", 30*time.Second, "the `TIME` that an update waits for calls in flight")
	f.BoolVar(&o.check, "check", false, "explain the command, try it, and print a config entry")
	f.BoolVarP(&o.help, "help", "h", false, "print this text")
	f.BoolVar(&o.version, "version", false, "print the version")
	if info, ok := debug.ReadBuildInfo(); ok { // go build stamps the tag or commit
		o.Version = strings.TrimPrefix(info.Main.Version, "v")
	}
	return f
}

// complete checks the flags, and turns them into the session's Config.
func (o *options) complete(flags *pflag.FlagSet) (err error) {
	o.CallTool, o.Modern = relay.CallToolMode(o.callTool), o.era == "modern"
	o.StartTimeout.Chosen, o.DrainTimeout.Chosen = flags.Changed("start-timeout"), flags.Changed("drain-timeout")
	const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."
	switch words := flags.Args(); {
	case len(words) > 0 && flags.ArgsLenAtDash() != 0:
		return errors.New(`words that belong to no flag; quote the whole command after --stdio, or put -- before it`)
	case flags.Changed("stdio") == (len(words) > 0):
		return errors.New(`give the server's command once: as --stdio "COMMAND", or as words after --`)
	case o.ToolName == "" || strings.Trim(o.ToolName, nameCharacters) != "":
		return errors.New("--update-args-tool-name takes only letters, digits, underscores, hyphens and dots")
	case !slices.Contains([]relay.CallToolMode{relay.CallToolAuto, relay.CallToolAlways, relay.CallToolNever}, o.CallTool):
		return errors.New("--call-tool takes auto, always or never")
	case o.era != "auto" && !o.Modern:
		return errors.New("--era takes auto or modern")
	case o.StartTimeout.Duration <= 0 || o.DrainTimeout.Duration < 0:
		return errors.New("--start-timeout must be above 0, and --drain-timeout not below")
	case len(words) > 0:
		o.Template, err = template.ParseWords(words)
	default:
		o.Template, err = template.Parse(o.stdio)
	}
	if err != nil {
		return err
	}
	describe := func(arg *template.Arg, text string) error { arg.Description = text; return nil }
	if err := o.configureArgs("describe", o.describe, describe); err != nil {
		return err
	}
	return o.configureArgs("allow", o.allow, (*template.Arg).Allow)
}

func (o *options) configureArgs(flag string, settings []string, apply func(*template.Arg, string) error) error {
	for _, setting := range settings {
		name, text, found := strings.Cut(setting, "=")
		arg := o.Template.Arg(strings.TrimSpace(name))
		switch {
		case !found:
			return fmt.Errorf("--%s takes NAME=…, and %q has no =", flag, setting)
		case arg == nil:
			return fmt.Errorf("--%s names %q, but the command's placeholders are [%s]", flag, name, strings.Join(o.Template.Names(), ", "))
		}
		if err := apply(arg, text); err != nil {
			return fmt.Errorf("--%s %s: %w", flag, name, err)
		}
	}
	return nil
}

// servingFlags returns the flags that were given, less --check and the command.
func servingFlags(flags *pflag.FlagSet) (args []string) {
	flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if f.Name != "check" && f.Name != "stdio" {
				args = append(args, "--"+f.Name+"="+value)
			}
		}
	})
	return args
}
