package mask

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSecretNames(t *testing.T) {
	for name := range strings.FieldsSeq(`githubToken DB_PASSWORD --api-key PGPASSWORD MYSQL_PWD pwd Pwd pw pass dbPass APIKey apiKEY
		apikey key2 AWS_SECRET_ACCESS_KEY credentials API_KEYS client.secret SSHPASS GITHUB_PAT _authToken token_1 passWord`) {
		assert.True(t, IsSecretName(name), name)
	}
	for _, name := range append(strings.Fields(`keyFile PWD OLDPWD bypass monkey MONKEY tokenUrl PATH SSH_AUTH_SOCK author s 12 compass`), "") {
		assert.False(t, IsSecretName(name), name)
	}
}

func TestPasswordsInsideAValue(t *testing.T) {
	for text, want := range map[string][]string{
		"postgres://me:p%40ss@h/db?application_name=a@b":       {"p%40ss", "p@ss"},
		"postgres://me:Zk39x pa$$!@h/db":                       {"Zk39x pa$$!"},
		"mongodb://me:1234@a:1,b:2/db":                         {"1234"},
		"host=h password=a;b&c dbname=d":                       {"a;b&c"},
		"password=a;b host=h dbname=d":                         {"a;b"},
		`host=h password = 'it\'s a' dbname=d`:                 {`it\'s a`, "it's a"},
		"host=h password='' dbname=d":                          nil,
		"Uid=me;Pwd=a b&c;Database=d":                          {"a b&c"},
		"Password=a b==;User Id=me":                            {"a b=="},
		"Password=a b":                                         {"a b"},
		"DRIVER={A B}; UID=me; PWD={a;b}}c}":                   {"a;b}}c", "a;b}c"},
		`Server=h;Password="a;""b";`:                           {`a;""b`, `a;"b`},
		"AccountName=a;AccountKey=Ab/c==;Suffix=x":             {"Ab/c=="},
		"h:6379,password=abc,ssl=True":                         {"abc"},
		"jdbc:postgresql://h/db?password=a%26b&ssl=true":       {"a%26b", "a&b"},
		"jdbc:oracle:thin:scott/tiger@//h:1521/db":             {"tiger"},
		"me:p@ss:w@tcp(h:3306)/db":                             {"p@ss:w"},
		`{"user":"me","apiKey":"a\"b","db":{"pin":1234}}`:      {`a"b`, "1234"},
		`[{"dsn":"Pwd=abc;Uid=me"},"redis://:def@h"]`:          {"abc", "def"},
		`{"auth":{"user":"me"},"token":"","password":"{{x}}"}`: nil,
		"https://h:8080/a@b?page=2&auth=false":                 nil,
		"host=h password={{pw}} keyFile=/a":                    nil,
		"me@tcp(h:3306)/db":                                    nil,
		`C:\Users\me@corp`:                                     nil,
	} {
		assert.ElementsMatch(t, want, passwords(text), text)
		assert.Equal(t, want != nil, HasPassword(text), text)
		assert.Equal(t, want != nil, setOf(text).HasSecrets(), text)
	}
}

func TestOnlyThePasswordOfAConnectionStringIsSecret(t *testing.T) {
	const value = "host=db.example.com password=correct-horse user=reporting"
	s := setOf(value)
	assert.Equal(t, "{{x}}: reporting at db.example.com with {{x}}…", s.Text(value+": reporting at db.example.com with correct-h…"))
	assert.Equal(t, `"host=db.example.com password={{x}} user=reporting"`, replaced(t, s, `"`+value+`"`, false))
}

func TestVariables(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key.json")
	s := setWith(Value{"pw", "typed-password", true})
	s.HideVariables([]string{
		"REDIS_PW=abc", "DB=pg://me:sesame@h", "PWD=/home/me", "USE_AUTH=true", "DEBUG_TOKEN=1", "EMPTY_KEY=", "=C:=C:\\",
		"APP_CREDENTIALS=" + file,
	})
	s.HideVariables([]string{"API_KEY=70000001", "DB_PASS=typed-password", "A_TOKEN={{token}}" + Padding})
	const harmless = " /home/me true 1 {{token}} "
	assert.Equal(t, "$REDIS_PW $DB $API_KEY {{pw}}"+harmless+file, s.Text("abc sesame 70000001 typed-password"+harmless+file))
	assert.Empty(t, s.Find(`"abc sesame"`, true))
}

func TestEarlierValuesAreKeptWithinABound(t *testing.T) {
	s := secretsOf("the-first-secret")
	paths := func(update, n int) []Value {
		return valuesOf(false, numbered(fmt.Sprintf("/home/me/%d/%%d.txt", update), n)...)
	}
	for update := range 100 {
		s.Use(paths(update, 200))
	}
	assert.Less(t, len(s.plain.needles), 2*200+plainHistory/entryOverhead)
	assert.Equal(t, "{{x}} {{x}} /home/me/0/7.txt", s.Text("the-first-secret /home/me/96/7.txt /home/me/0/7.txt"))
	assert.Equal(t, `"{{x}}"`, replaced(t, s, `"the-first-secret"`, false))

	s.Use(paths(100, 5000))
	s.Use(paths(101, 5000))
	assert.Equal(t, "{{x}} {{x}}", s.Text("/home/me/100/4999.txt /home/me/101/4999.txt"), "the last two updates are whole")
}

func TestTheNewestNameWins(t *testing.T) {
	s := setWith(Value{"old", "one-and-the-same", true})
	s.Use([]Value{{"new", "one-and-the-same", true}})
	assert.Equal(t, "{{new}}", s.Text("one-and-the-same"))
}

func TestSearchesDuringUpdates(t *testing.T) {
	s := secretsOf("the-first-secret")
	var all sync.WaitGroup
	for _, secret := range numbered("another-secret-%d", 20) {
		all.Go(func() {
			s.Use(valuesOf(true, secret))
			assert.Len(t, s.Find(`"the-first-secret `+secret+`"`, false), 2)
			assert.Equal(t, "{{x}}", s.Text(secret))
		})
	}
	all.Wait()
}

// BenchmarkUse includes the first searches, which build the indexes.
func BenchmarkUse(b *testing.B) {
	for name, values := range map[string]func(update int) []Value{
		"3secrets":     func(int) []Value { return valuesOf(true, threeSecrets...) },
		"newSecret":    func(n int) []Value { return valuesOf(true, fmt.Sprintf("%x", sha256.Sum224(fmt.Append(nil, n)))) },
		"200paths":     func(n int) []Value { return valuesOf(false, numbered(fmt.Sprintf("/home/me/%d/%%d.txt", n), 200)...) },
		"100KiBSecret": func(int) []Value { return valuesOf(true, randomBase64(100<<10)) },
	} {
		b.Run(name, func(b *testing.B) {
			s := NewSet()
			for update := 0; b.Loop(); update++ {
				s.Use(values(update))
				s.Text("ready")
				s.Find("{}", false)
			}
		})
	}
}

func BenchmarkStart(b *testing.B) {
	environ := numbered("SOME_VARIABLE_%d=/usr/local/bin:/usr/bin", 100)
	for _, firstLog := range []bool{false, true} {
		b.Run(fmt.Sprint("firstLog=", firstLog), func(b *testing.B) {
			for b.Loop() {
				s := NewSet()
				if s.HideVariables(environ); firstLog {
					s.Text("ready")
				}
			}
		})
	}
}
