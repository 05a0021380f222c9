// Package memo keeps work that many objects ask for from being done once for each.
package memo

import (
	"sync"

	"github.com/upgradebot/upgradebot/triage"
)

// Func returns a function that works out its result for each key once a pass. The result must not be changed.
func Func[K comparable, V any](work func(*triage.Cluster, K) V) func(*triage.Cluster, K) V {
	results := &triage.Analysis[*sync.Map]{Run: func(*triage.Cluster) *sync.Map { return new(sync.Map) }}
	return func(c *triage.Cluster, key K) V {
		result, _ := results.Of(c).LoadOrStore(key, sync.OnceValue(func() V { return work(c, key) }))
		return result.(func() V)()
	}
}
