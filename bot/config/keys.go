package config

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

// key is a field as the file spells it, with what its tags say of it.
type key struct {
	name     string
	field    reflect.StructField
	kind     string // names the check in formats, or "path"
	preset   string // the default, as the file would give it
	minimum  int
	required bool
}

// yamlName is what yaml.v3 calls the field.
func (k key) yamlName() string { return cmp.Or(k.field.Tag.Get("yaml"), strings.ToLower(k.field.Name)) }

func keysOf(section reflect.Type) []key {
	var keys []key
	for field := range section.Fields() {
		if !field.IsExported() {
			continue
		}
		name := cmp.Or(field.Tag.Get("yaml"), lowerCamel(field.Name))
		minimum, _ := strconv.Atoi(field.Tag.Get("min"))
		keys = append(keys, key{name, field, field.Tag.Get("is"), field.Tag.Get("default"), minimum, field.Tag.Get("required") != ""})
	}
	return keys
}

// lowerCamel turns NodeDown into nodeDown, APIOutage into apiOutage and CSR into csr.
func lowerCamel(name string) string {
	firstLower := strings.IndexFunc(name, unicode.IsLower)
	if firstLower < 0 {
		return strings.ToLower(name)
	}
	cut := max(1, firstLower-1)
	return strings.ToLower(name[:cut]) + name[cut:]
}
