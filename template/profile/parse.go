package profile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

const usedTwice = "this name is already in use above"

// tokens matches comments, strings and bare words, so that none is mistaken for a part of another.
const tokens = `#.*|(?s:'''.*?'{3,5}|"""(?:\\.|[^\\])*?"{3,5})|'[^'\n]*'` +
	`|"(?:[^"\\\n]|\\["\\]|\\[uU][[:xdigit:]]{4})*"` + // a string whose escapes can't be part of a path
	`|"[^"\n]*\\` + // any other, up to a backslash
	`|[\w.:+-]+`

// quoteScalars turns numbers, dates and booleans into strings, or the decoder would
// make 1.1 of 1.10. It also refuses "C:\temp\new", which TOML takes for a tab and a line break.
func (f *File) quoteScalars() (string, error) {
	var quoted strings.Builder
	scalar, done := regexp.MustCompile(`^(?:[0-9+-].*|true|false|inf|nan)$`), 0
	for _, at := range regexp.MustCompile(tokens).FindAllStringIndex(f.text, -1) {
		switch token := f.text[at[0]:at[1]]; {
		case token[0] == '"' && strings.HasSuffix(token, `\`):
			return "", fmt.Errorf(`%s:%d: a backslash in double quotes is an escape; put text that has one in single quotes, `+
				`as in the Windows path 'C:\data', and several lines in triple quotes`, f.Path, 1+strings.Count(f.text[:at[0]], "\n"))
		case scalar.MatchString(token):
			quoted.WriteString(f.text[done:at[0]] + "'" + token + "'")
			done = at[1]
		}
	}
	return quoted.String() + f.text[done:], nil
}

func (f *File) parse() error {
	quoted, err := f.quoteScalars()
	if err != nil {
		return err
	}
	if _, err := toml.Decode(f.text, &struct{}{}); err != nil { // quoting would let some mistakes through
		return f.syntaxError(err)
	}
	f.text = quoted
	var tables map[string]any
	meta, err := toml.Decode(f.text, &tables)
	if err != nil {
		return f.syntaxError(err)
	}
	byName := map[string]*Profile{}
	for _, key := range meta.Keys() {
		table, ok := tables[key[0]].(map[string]any)
		if !ok || key[0] == "" {
			return f.errorAt(key, errors.New("each value belongs to a profile, which starts with a line such as [staging]"))
		}
		p := byName[key[0]]
		if p == nil {
			p = &Profile{Name: key[0]}
			f.Profiles, byName[p.Name] = append(f.Profiles, p), p
		}
		if len(key) == 2 && table[key[1]] == nil { // the decoder overlooks a = "x" after a.env = "Y"
			return f.errorAt(key, errors.New(usedTwice))
		}
		if len(key) == 1 || table[key[1]] == nil {
			continue
		}
		s, err := newSetting(key, table[key[1]], filepath.Dir(f.Path))
		if err != nil {
			return f.errorAt(key, err)
		}
		p.settings = append(p.settings, s)
		delete(table, key[1]) // the keys inside a lookup lead here again
	}
	if f.Profiles == nil {
		return fmt.Errorf("%s has no profile; one starts with a line such as [staging]", f.Path)
	}
	return nil
}

func newSetting(key toml.Key, value any, folder string) (*setting, error) {
	switch value := value.(type) {
	case string:
		return &setting{key: key, items: []string{value}}, nil
	case map[string]any:
		l := &lookup{folder: folder, command: stringsOf(value["command"])}
		l.env, _ = value["env"].(string)
		l.file, _ = value["file"].(string)
		if len(value) == 1 && (l.env != "" || l.file != "" || len(l.command) > 0) {
			return &setting{key: key, lookup: l}, nil
		}
		return nil, fmt.Errorf(`%q is none of { env = "NAME" }, { file = "path" } and { command = ["program", "word"] }; `+
			`a name with a dot needs quotes, as in ["db.example.com"]`, key[1])
	}
	if items := stringsOf(value); items != nil {
		return &setting{key: key, items: items, array: true}, nil
	}
	return nil, fmt.Errorf("the array %q may hold only strings, numbers and booleans", key[1])
}

// stringsOf returns nil unless value is an array of strings.
func stringsOf(value any) []string {
	array, ok := value.([]any)
	items := make([]string, len(array))
	for i := 0; ok && i < len(array); i++ {
		items[i], ok = array[i].(string)
	}
	if !ok {
		return nil
	}
	return items
}

// syntaxError has words of our own, because the decoder's quote the text, which may be a password.
func (f *File) syntaxError(err error) error {
	problem, _ := errors.AsType[toml.ParseError](err)
	hint := `this is not TOML; write name = "value" with straight quotes and plain spaces, and commas between an array's items`
	switch says := func(words string) bool { return strings.Contains(problem.Message, words) }; {
	case says("UTF-8"):
		hint = "the file is in UTF-16 or another encoding; save it as UTF-8"
	case says("already"):
		hint = usedTwice
	case says("table name"):
		hint = `a profile's name stands in brackets, and in quotes if it has more than A-Z, a-z, 0-9, _ and -, as in ["my shop"]`
	}
	return fmt.Errorf("%s:%d: %s", f.Path, problem.Position.Line, hint)
}

// errorAt adds the file and the line of key. The decoder tells a line only when a value fails to decode.
func (f *File) errorAt(key toml.Key, err error) error {
	var value toml.Primitive
	meta, _ := toml.Decode(f.text, &value) // it has been decoded before
	for _, name := range key {
		var table map[string]toml.Primitive
		_ = meta.PrimitiveDecode(value, &table)
		value = table[name]
	}
	problem, _ := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &undecodable{}))
	return fmt.Errorf("%s:%d: %w", f.Path, problem.Position.Line, err)
}

type undecodable struct{}

func (*undecodable) UnmarshalTOML(any) error { return errors.ErrUnsupported }
