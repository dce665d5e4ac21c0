// Command superargs wraps a stdio MCP server, so that its arguments are given
// during the conversation.
package main

import (
	"cmp"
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
	"superargs/relay/args"
	"superargs/relay/check"
	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/update"
	"superargs/template"
	"superargs/template/profile"
)

const usage = `superargs wraps a stdio MCP server, so that its arguments are given during the
conversation, through a tool that fills the {{placeholders}} and restarts it.

Usage:
  superargs [flags] --stdio "COMMAND"     the command as shell text
  superargs [flags] -- WORD...            the command as words, with no quoting

Examples:
  superargs --stdio "npx -y @modelcontextprotocol/server-postgres {{databaseUrl}}"
  superargs -- API_TOKEN={{token}} uvx some-server --root={{dir:-~/notes}}
  superargs --profiles dbs.toml -- some-server 'postgres://app:{{password|url}}@{{host}}'
  superargs --check --allow 'env=staging|prod' -- some-server --env={{env}}

Placeholders:
  {{name}}  {{name:-default}}  {{list...}}  {{name|url}}  {{name|json}}

Flags:
`

type options struct {
	relay.Config
	stdio, era, callTool, profiles      string
	describe, allow, secret, literalEnv []string
	check, help, version                bool
}

// A usageError is a mistake on the command line, or in a file that it names.
type usageError struct{ error }

// main is the one place that decides the exit code.
func main() {
	err := run(os.Args[1:])
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		fmt.Fprintf(os.Stderr, "superargs: %s\nRun superargs --help for the flags and examples.\n", strings.ReplaceAll(err.Error(), "\n", " "))
		os.Exit(2)
	} else if err != nil { // it has been logged or reported
		os.Exit(1)
	}
}

func run(words []string) error {
	var o options
	flags := o.flags()
	err := flags.Parse(words)
	switch {
	case err == nil && o.help:
		const switchSuffix = "[=true|false]" // nobody needs to write it
		fmt.Print(usage, strings.ReplaceAll(flags.FlagUsages(), switchSuffix, strings.Repeat(" ", len(switchSuffix))))
		return nil
	case err == nil && o.version:
		fmt.Println("superargs", o.Version)
		return nil
	case err == nil:
		err = o.complete(flags)
	}
	if err != nil {
		return usageError{err}
	}

	// Several goroutines sit in blocking calls, and each keeps its processor until
	// the runtime notices. With none to spare, a round trip takes ten times as long.
	runtime.GOMAXPROCS(8)
	if o.check {
		return check.Run(untilSignal(), os.Stdout, o.Config, o.servingFlags(flags))
	}
	r := relay.New(o.Config, &child.Stream{File: os.Stdout}, &child.Stream{File: os.Stderr})
	context.AfterFunc(untilSignal(), r.Abort)
	go func() {
		if child.AwaitHangup(os.Stdout) {
			r.Abort()
		}
	}()
	return r.Serve(&child.Stream{File: os.Stdin})
}

// untilSignal returns a context that ends when we are told to stop.
func untilSignal() context.Context {
	// SIGPIPE is caught, not ignored, since a child would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	// A signal that we were told to ignore, as by nohup, stays ignored.
	signals := append(slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGHUP}, signal.Ignored), syscall.SIGTERM)
	stopped, _ := signal.NotifyContext(context.Background(), signals...)
	return stopped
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
	f.StringVar(&o.profiles, "profiles", "", "a TOML `FILE` of named targets to switch between")
	f.StringVar(&o.Profile, "profile", "", "the `NAME` of the profile to start on")
	f.StringArrayVar(&o.describe, "describe", nil, "`NAME=TEXT` tells the model and the user about an argument; repeatable")
	f.StringArrayVar(&o.allow, "allow", nil, "`NAME=REGEX` accepts only values that match as a whole; repeatable")
	f.StringArrayVar(&o.secret, "secret", nil, "the `NAME` of an argument that is a secret; repeatable")
	f.StringArrayVar(&o.literalEnv, "literal-env", nil, "the `NAME` of an inherited variable whose {{braces}} are plain text; repeatable")
	f.BoolVar(&o.Wait, "wait", false, "start no server until every argument is set")
	f.BoolVar(&o.Fail, "fail", false, "exit with 1 also after an error or isError result of the server's")
	f.StringVar(&o.ToolName, "update-args-tool-name", mcp.DefaultToolName, "the `NAME` of the tool that sets arguments")
	f.StringVar(&o.callTool, "call-tool", "auto", "`WHEN` to list call_tool, for clients that never list again: auto, always or never")
	f.StringVar(&o.era, "era", "auto", "the protocol `ERA` to announce while the server is down: auto or modern")
	f.DurationVar(&o.Start.Duration, "start-timeout", 20*time.Second, "the `TIME` that requests wait for a starting server")
	f.DurationVar(&o.Drain.Duration, "drain-timeout", 30*time.Second, "the `TIME` that an update waits for calls in flight")
	f.DurationVar(&o.Stop, "stop-timeout", 0, "the `TIME` that a server gets to exit, before SIGTERM and again after it (default 2s and 5s)")
	f.BoolVar(&o.check, "check", false, "explain the command, try it, and print a config entry")
	f.BoolVarP(&o.help, "help", "h", false, "print this text")
	f.BoolVar(&o.version, "version", false, "print the version")
	if info, ok := debug.ReadBuildInfo(); ok { // go build stamps the tag or commit
		o.Version = strings.TrimPrefix(info.Main.Version, "v")
	}
	return f
}

// complete checks the flags, and turns them into the relay's Config.
func (o *options) complete(flags *pflag.FlagSet) (err error) {
	o.CallTool = client.CallToolMode(o.callTool)
	o.Start.Chosen, o.Drain.Chosen = flags.Changed("start-timeout"), flags.Changed("drain-timeout")
	if o.era == "modern" {
		o.Era = mcp.Modern
	}
	const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."
	switch words := flags.Args(); {
	case len(words) > 0 && flags.ArgsLenAtDash() != 0:
		return errors.New(`words that belong to no flag; quote the whole command after --stdio, or put -- before it`)
	case flags.Changed("stdio") == (len(words) > 0):
		return errors.New(`give the server's command once: as --stdio "COMMAND", or as words after --`)
	case o.ToolName == "" || strings.Trim(o.ToolName, nameCharacters) != "":
		return errors.New("--update-args-tool-name takes only letters, digits, underscores, hyphens and dots")
	case !slices.Contains([]client.CallToolMode{client.CallToolAuto, client.CallToolAlways, client.CallToolNever}, o.CallTool):
		return errors.New("--call-tool takes auto, always or never")
	case o.era != "auto" && o.era != "modern":
		return errors.New("--era takes auto or modern")
	case o.Start.Duration <= 0 || o.Drain.Duration < 0 || flags.Changed("stop-timeout") && o.Stop <= 0:
		return errors.New("--start-timeout and --stop-timeout must be above 0, and --drain-timeout not below")
	case flags.Changed("profile") && !flags.Changed("profiles"):
		return errors.New("--profile takes the name of a profile, and needs --profiles FILE")
	case len(words) > 0:
		o.Template, err = template.ParseWords(words)
	default:
		o.Template, err = template.Parse(o.stdio)
	}
	if err == nil && flags.Changed("profiles") {
		if o.Profiles, err = profile.Read(o.profiles); err == nil {
			o.literalEnv = slices.Concat(o.literalEnv, o.Profiles.Variables())
		}
	}
	if err == nil {
		err = o.Template.Inherit(os.Environ(), o.literalEnv)
	}
	if err != nil {
		return err
	}
	for _, name := range o.secret {
		arg, err := o.arg("secret", name)
		if err != nil {
			return err
		}
		arg.Secret = true
	}
	describe := func(arg *template.Arg, text string) error { arg.Description = text; return nil }
	return cmp.Or(o.configureArgs("describe", o.describe, describe), o.configureArgs("allow", o.allow, (*template.Arg).Allow),
		o.checkProfiles(flags.Changed("profile")))
}

func (o *options) checkProfiles(startsOnOne bool) error {
	switch {
	case o.Profiles == nil:
		return nil
	case o.Template.Arg(args.ProfileKey) != nil:
		return errors.New("with --profiles, no placeholder can be named profile; rename {{profile}}")
	}
	if err := o.Profiles.Check(o.Template); err != nil || !startsOnOne {
		return err
	}
	if _, err := update.FindProfile(o.Profiles, o.Profile); err != nil {
		return fmt.Errorf("--profile: %w", err)
	}
	return nil
}

func (o *options) arg(flag, name string) (*template.Arg, error) {
	if arg := o.Template.Arg(strings.TrimSpace(name)); arg != nil {
		return arg, nil
	}
	return nil, fmt.Errorf("--%s names %q, but the command's placeholders are [%s]", flag, name, strings.Join(o.Template.Names(), ", "))
}

func (o *options) configureArgs(flag string, settings []string, apply func(*template.Arg, string) error) error {
	for _, setting := range settings {
		name, text, found := strings.Cut(setting, "=")
		if !found {
			return fmt.Errorf("--%s takes NAME=…, and %q has no =", flag, setting)
		}
		arg, err := o.arg(flag, name)
		if err != nil {
			return err
		}
		if err := apply(arg, text); err != nil {
			return fmt.Errorf("--%s %s: %w", flag, name, err)
		}
	}
	return nil
}

// servingFlags returns the flags that were given, less --check and the command, as they work in any folder.
func (o *options) servingFlags(flags *pflag.FlagSet) (words []string) {
	flags.Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		} else if f.Name == "profiles" {
			values = []string{o.Profiles.Path}
		}
		for _, value := range values {
			if f.Name != "check" && f.Name != "stdio" {
				words = append(words, "--"+f.Name+"="+value)
			}
		}
	})
	return words
}
