package child

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows/registry"
)

// Wine's cmd.exe can't show this, so Windows' own expansion, which makes one pass
// as the real cmd.exe does, takes its place.
func TestOneExpansionRestoresPercentSigns(t *testing.T) {
	for _, value := range []string{"100%", "p%40ss%2Fword", "%PATH%", "%%PATH%%", "%" + percentVariable + "%"} {
		l, err := newLaunch(`C:\nodejs\npx.cmd`, []string{value})
		require.NoError(t, err)
		for _, variable := range l.env {
			name, text, _ := strings.Cut(variable, "=")
			t.Setenv(name, text)
		}
		expanded, err := registry.ExpandString(l.line)
		require.NoError(t, err)
		assert.Equal(t, `cmd.exe /d /v:off /s /c ""C:\nodejs\npx.cmd" "`+value+`""`, expanded)
	}
}
