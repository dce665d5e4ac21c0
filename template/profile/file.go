// Package profile reads the profiles file, checks it against a command, and
// looks up the values that it names. It only reads, and no error quotes a value.
package profile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"superargs/template"
	"superargs/template/mask"
)

const maxSize = 1 << 20 // of the profiles file, and of what a lookup gives

// A File is the profiles file as it was when Read. Its profiles have only
// their names until Check has succeeded, and don't change after that.
type File struct {
	Path     string     // absolute
	Profiles []*Profile // in the file's order

	text   string
	shared bool // others can read it
}

// A Profile is one table of the file.
type Profile struct {
	Name        string
	Description string
	Values      template.Values // the literal ones
	Asked       []string        // the arguments that are "<ask>"

	settings []*setting // in the file's order
}

// A setting is one key of a profile: literal items, or a lookup.
type setting struct {
	key    toml.Key // profile, argument, and perhaps more
	items  []string
	array  bool
	lookup *lookup
	arg    *template.Arg // set by Check
}

// Read parses the file at path, which may start with ~/.
func Read(path string) (*File, error) {
	path, err := filepath.Abs(expandHome(path))
	if err != nil {
		return nil, err
	}
	text, mode, err := readFile(path)
	if err != nil {
		return nil, err
	}
	// Windows has no permission bits to go by.
	f := &File{Path: path, text: strings.ReplaceAll(text, "\r\n", "\n"), shared: runtime.GOOS != "windows" && mode&0o044 != 0}
	if err := f.parse(); err != nil {
		return nil, err
	}
	return f, nil
}

// readFile returns a file's text without its BOM. A pipe would block, or be empty the next time.
func readFile(path string) (string, fs.FileMode, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", 0, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return "", 0, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxSize:
		return "", 0, fmt.Errorf("%s is over the limit of 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\uFEFF"), info.Mode(), err
}

func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		return home + path[1:]
	}
	return path
}

// Check gives each key its meaning in the command t, or says which has none.
func (f *File) Check(t *template.Template) error {
	for _, p := range f.Profiles {
		p.Description, p.Values, p.Asked = "", template.Values{}, nil
		for _, s := range p.settings {
			if err := p.bind(s, t); err != nil {
				return f.errorAt(s.key, err)
			}
		}
	}
	return nil
}

func (p *Profile) bind(s *setting, t *template.Template) error {
	name := s.key[1]
	s.arg = t.Arg(name)
	switch {
	case s.arg == nil && name != "description":
		valid := slices.Compact(slices.Sorted(slices.Values(append(t.Names(), "description"))))
		return fmt.Errorf("%q is not a placeholder of the command; the keys are %s", name, strings.Join(valid, ", "))
	case s.arg == nil && (s.array || s.lookup != nil):
		return errors.New("description must be a string")
	case s.arg == nil:
		p.Description = s.items[0]
	case s.lookup != nil: // checked once it is known
	case slices.Equal(s.items, []string{template.Ask}):
		p.Asked = append(p.Asked, name)
	case s.array && !s.arg.List:
		return fmt.Errorf("%s takes one value, not an array", name)
	case slices.Contains(s.items, template.Ask):
		return fmt.Errorf("%q stands for all of %s, not for one item", template.Ask, name)
	default:
		p.Values[name] = s.items
		return s.arg.CheckTrusted(s.items)
	}
	return nil
}

// Warning says so if others can read the file and it holds a literal secret. Otherwise it is "".
func (f *File) Warning(t *template.Template) string {
	for _, p := range f.Profiles {
		for _, s := range p.settings {
			arg, text := t.Arg(s.key[1]), strings.Join(s.items, "\n")
			if f.shared && arg != nil && text != "" && text != template.Ask && (arg.Secret || mask.HasPassword(text)) {
				return f.errorAt(s.key, fmt.Errorf(
					"%s is a secret, and others can read this file; run chmod 600 on it, or look the value up", arg.Name)).Error()
			}
		}
	}
	return ""
}

// Find returns the profile of that name, or nil.
func (f *File) Find(name string) *Profile {
	if i := slices.IndexFunc(f.Profiles, func(p *Profile) bool { return p.Name == name }); i >= 0 {
		return f.Profiles[i]
	}
	return nil
}

// Variables lists, sorted, every variable that any profile names in { env = … }.
func (f *File) Variables() []string {
	var names []string
	for _, p := range f.Profiles {
		for _, s := range p.settings {
			if s.lookup != nil && s.lookup.env != "" {
				names = append(names, s.lookup.env)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
