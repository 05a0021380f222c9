package config

import (
	"fmt"
	"strings"

	"github.com/upgradebot/upgradebot/internal/text"
)

// maxFileSize has room for a kubeconfig of a thousand clusters with their certificates.
const maxFileSize = 32 << 20

// ReadText reads a file that a person saved, in whichever encoding and with
// whichever line ends their editor or shell chose, as plain UTF-8.
func ReadText(path string) ([]byte, error) {
	data, err := text.ReadFile(path, maxFileSize)
	return plainSpaces(data), err
}

// ReadSecret reads a file that holds one token or URL. Its errors never quote the content.
func ReadSecret(path string) (string, error) {
	data, err := ReadText(path)
	if err != nil {
		return "", err
	}
	switch secret := strings.TrimSpace(string(data)); {
	case secret == "":
		return "", fmt.Errorf("%s is empty", path)
	case strings.Contains(secret, "\n"):
		return "", fmt.Errorf("%s has several lines; it must hold only the value", path)
	default:
		return secret, nil
	}
}

// oddSpaces are what pasting from a web page or a chat leaves behind.
var oddSpaces = strings.NewReplacer("\u200b", "", "\u00a0", " ", "\u202f", " ")

func plainSpaces(data []byte) []byte { return []byte(oddSpaces.Replace(string(data))) }
