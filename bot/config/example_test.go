package config

import (
	"os"
	"reflect"
	"regexp"
	"testing"
)

func readExample(t *testing.T) string {
	t.Helper()
	example, err := os.ReadFile("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(example)
}

// sectionIn returns the struct that a field holds one or many of, or nil.
func sectionIn(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if !isSection(t) {
		return nil
	}
	return t
}

func TestTheExampleMentionsEveryKey(t *testing.T) {
	example := readExample(t)
	var visit func(section reflect.Type)
	visit = func(section reflect.Type) {
		for _, k := range keysOf(section) {
			if !regexp.MustCompile(`\b` + k.name + `:`).MatchString(example) {
				t.Errorf("config.example.yaml lacks %s of %s", k.name, section.Name())
			}
			if inner := sectionIn(k.field.Type); inner != nil {
				visit(inner)
			}
		}
	}
	visit(reflect.TypeFor[Config]())
}

func TestTheExampleShowsTheRealDefaults(t *testing.T) {
	got, want := parse(t, readExample(t)), parse(t, smallest)
	want.Patience = want.Patience.OrDefault()
	want.Slack.Channel, want.Clusters, want.Approvers, want.OnCall = got.Slack.Channel, got.Clusters, got.Approvers, got.OnCall
	got.Routes, got.Visibility, got.Digests, got.Owners = nil, nil, nil, Owners{}
	got.Fixes.AllowDangerous, got.Fixes.Rules, got.Fixes.Windows, got.Fixes.Freezes = nil, nil, nil, nil
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the example:  %+v\nthe defaults: %+v", got, want)
	}
}
