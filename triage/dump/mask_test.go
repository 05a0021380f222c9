package dump

import (
	"encoding/json"
	"testing"

	"github.com/upgradebot/upgradebot/triage"
)

func TestAValueIsMaskedByItsKeyOrItsText(t *testing.T) {
	for object, want := range map[string]string{
		`{"client-key-data":"word"}`:             `{"client-key-data":"***"}`,
		`{"aws_access_key_id":"word"}`:           `{"aws_access_key_id":"***"}`,
		`{"example.com/token":"word"}`:           `{"example.com/token":"***"}`,
		`{"tls.key":"word","userData":"word"}`:   `{"tls.key":"***","userData":"***"}`,
		`{"args":["--passphrase","word","-v"]}`:  `{"args":["--passphrase","***","-v"]}`,
		`{"httpProxy":"bob:word@proxy:3128"}`:    `{"httpProxy":"***@proxy:3128"}`,
		`{"config.yaml":"client_secret: word1"}`: `{"config.yaml":"client_secret: ***"}`,

		`{"message":"token: expired","noProxy":".svc","secretName":"db"}`: `{"message":"token: expired","noProxy":".svc","secretName":"db"}`,
	} {
		if got := maskObject(triage.ConfigMaps.Resource, json.RawMessage(object)); string(got) != want {
			t.Errorf("%s is saved as %s, want %s", object, got, want)
		}
	}
}
