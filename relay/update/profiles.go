package update

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"superargs/relay/args"
	"superargs/relay/event"
	"superargs/relay/report"
	"superargs/template"
	"superargs/template/mask"
	"superargs/template/profile"
)

// profiles reads the profiles file and runs its lookups, away from the lock.
type profiles struct {
	config    *Config
	path      string
	variables []string // that the file has ever named; no server inherits them

	awaited  bool // requests wait for the lookups under way
	cancel   context.CancelFunc
	patience *event.Timer
	running  sync.WaitGroup
}

// use takes the file as it was last read, or nil if there is none.
func (p *profiles) use(file *profile.File) {
	p.config.Client.Tools.SetArguments(args.Schema(p.config.Template, file))
	if file != nil {
		p.path = file.Path
		p.variables = slices.Compact(slices.Sorted(slices.Values(append(file.Variables(), p.variables...))))
	}
}

// lookUp calls then under the lock, unless stop comes first. Either ends patience, which may be nil.
func (p *profiles) lookUp(name string, patience *event.Timer, then func(*args.Profile, error)) {
	c, path := p.config, p.path
	ctx, cancel := context.WithCancel(context.Background())
	p.awaited, p.cancel, p.patience = true, cancel, patience
	p.running.Go(func() {
		file, found, err := load(ctx, path, name, c.Template)
		c.Lock.Do(func() {
			if ctx.Err() != nil {
				return
			}
			if p.stop(); file != nil {
				p.use(file)
			}
			if err != nil && found.Profile != nil {
				err = errors.New(p.masked(err.Error(), found.LookedUp))
			}
			then(found, err)
		})
	})
}

// masked hides what earlier lookups gave, which a later one's stderr may repeat.
func (p *profiles) masked(text string, lookedUp template.Values) string {
	values := p.config.Args.Present().Masked()
	for name, items := range lookedUp {
		for _, item := range items {
			values = append(values, mask.Value{Name: name, Text: item, Secret: true})
		}
	}
	p.config.Secrets.Use(values)
	return p.config.Secrets.Text(text)
}

func (p *profiles) stop() {
	if p.cancel != nil {
		p.cancel()
	}
	p.patience.Stop()
	p.awaited = false
}

// load returns the file if that is sound, and whatever lookups have succeeded.
func load(ctx context.Context, path, name string, t *template.Template) (*profile.File, *args.Profile, error) {
	found := new(args.Profile)
	file, err := profile.Read(path)
	if err == nil {
		err = file.Check(t)
	}
	if err != nil {
		return nil, found, err
	}
	if found.Profile, err = FindProfile(file, name); err == nil {
		found.LookedUp, err = found.Lookup(ctx)
	}
	return file, found, err
}

// FindProfile says which profiles there are, if none has that name. It doesn't quote the name, which may be a misplaced secret.
func FindProfile(file *profile.File, name string) (*profile.Profile, error) {
	if found := file.Find(name); found != nil {
		return found, nil
	}
	var names []string
	for _, p := range file.Profiles {
		names = append(names, p.Name)
	}
	return nil, fmt.Errorf("there is no such profile; the profiles are %.2000s", report.List(names))
}
