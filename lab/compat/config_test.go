package compat

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/upgradebot/upgradebot/bot/config"
)

// A test in bot/config keeps the schema true to the loader.
func TestConfigKeysAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, current version) {
		keys := func(v version) []string {
			return decode[schema](t, string(must(os.ReadFile(filepath.Join(v.source, "config.schema.json"))))).promises("config")
		}
		keeps(t, keys(old), keys(current), "config.clusters[].kubeconfig is optional")
	})
}

func TestTheReleasedExampleConfigLoads(t *testing.T) {
	eachRelease(t, func(t *testing.T, old, _ version) {
		_, err := config.Load(filepath.Join(old.source, "config.example.yaml"))
		check(t, err)
	})
}

// schema is the part of JSON Schema that says what a config may hold.
type schema struct {
	Type       any // a name, or a list of them
	Default    json.RawMessage
	Enum       []any
	Required   []string
	Properties map[string]schema
	Items      *schema
	AnyOf      []schema
}

func (s schema) promises(key string) []string {
	promises := []string{key}
	types, isList := s.Type.([]any)
	if !isList && s.Type != nil {
		types = []any{s.Type}
	}
	for _, allowed := range slices.Concat(types, s.Enum) {
		promises = append(promises, fmt.Sprintf("%s takes %v", key, allowed))
	}
	if s.Default != nil {
		promises = append(promises, fmt.Sprintf("%s defaults to %s", key, must(json.Marshal(s.Default))))
	}
	for name, property := range s.Properties {
		promises = append(promises, property.promises(key+"."+name)...)
		if !slices.Contains(s.Required, name) {
			promises = append(promises, key+"."+name+" is optional")
		}
	}
	if s.Items != nil {
		promises = append(promises, s.Items.promises(key+"[]")...)
	}
	for _, choice := range s.AnyOf {
		promises = append(promises, choice.promises(key)...)
	}
	return promises
}
