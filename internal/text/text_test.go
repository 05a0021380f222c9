package text_test

import (
	"testing"

	"github.com/upgradebot/upgradebot/internal/text"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{
		"aé\n", "\ufeffaé\r\n", "aé\r", "a\xe9\r\n\x1a", "\ufeffa\xe9\n",
		"\xff\xfea\x00\xe9\x00\n\x00", "a\x00\xe9\x00\n\x00", "\xfe\xff\x00a\x00\xe9\x00\n", "\x00a\x00\xe9\x00\n",
		"\xff\xfe\x00\x00a\x00\x00\x00\xe9\x00\x00\x00\n\x00\x00\x00", "\x00\x00\xfe\xff\x00\x00\x00a\x00\x00\x00\xe9\x00\x00\x00\n",
	} {
		if got := string(text.Decode([]byte(saved))); got != "aé\n" {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
}
