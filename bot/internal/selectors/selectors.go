// Package selectors finds the selectors in a config that pick no cluster, and so guard or route nothing.
package selectors

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/upgradebot/upgradebot/bot/config"
	"github.com/upgradebot/upgradebot/bot/internal/fleet"
)

// Unmatched is one entry of a selector that picks no cluster.
type Unmatched struct {
	// Key is where it stands, such as fixes.freezes[0].clusters.
	Key      string
	Selector string
	// Closest is a cluster's name or label that it may be a slip for, or "".
	Closest string
}

// FindUnmatched checks each entry by itself, since one good entry would hide a mistyped one beside it.
func FindUnmatched(found fleet.Survey) []Unmatched {
	cfg, clusters := found.Config, found.Clusters
	var unmatched []Unmatched
	for _, i := range found.Empty {
		source := cfg.Clusters[i]
		u := Unmatched{Key: fmt.Sprintf("clusters[%d].kubeconfig", i), Selector: source.Kubeconfig}
		if source.Secrets != nil {
			u = Unmatched{Key: fmt.Sprintf("clusters[%d].secrets.selector", i), Selector: source.Secrets.Selector}
		}
		unmatched = append(unmatched, u)
	}
	walk(reflect.ValueOf(cfg), "", func(key string, selector config.Selector) {
		for entry := range slices.Chunk(selector, 1) {
			if !slices.ContainsFunc(clusters, func(c fleet.Cluster) bool { return entry.Matches(c.Name, c.Labels) }) {
				unmatched = append(unmatched, Unmatched{key, entry.String(), config.Suggest(entry.String(), namesAndLabels(clusters))})
			}
		}
	})
	return unmatched
}

// walk goes by type, so that a selector added to the config is checked without a change here.
func walk(value reflect.Value, key string, visit func(string, config.Selector)) {
	if !value.IsValid() {
		return
	}
	if selector, ok := reflect.TypeAssert[config.Selector](value); ok {
		visit(strings.TrimPrefix(key, "."), selector)
		return
	}
	switch value.Kind() {
	case reflect.Pointer:
		walk(value.Elem(), key, visit)
	case reflect.Slice:
		for i := range value.Len() {
			walk(value.Index(i), fmt.Sprintf("%s[%d]", key, i), visit)
		}
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if name := field.Tag.Get("yaml"); name != "" {
				walk(inner, key+"."+name, visit)
			}
		}
	default:
	}
}

func namesAndLabels(clusters []fleet.Cluster) []string {
	var words []string
	for _, c := range clusters {
		words = append(words, c.Name)
		for label, value := range c.Labels {
			words = append(words, label+"="+value)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}
