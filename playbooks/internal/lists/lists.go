// Package lists holds the operations on slices that the standard library lacks.
package lists

import (
	"slices"
	"sync"
)

func Map[T, U any](items []T, of func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = of(item)
	}
	return results
}

func Filter[T any](items []T, wanted func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// GroupBy gathers the items that share a key, in the order that each key first appears.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := index[k]; !seen {
			index[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], item)
	}
	return groups
}

func Distinct[T comparable](items []T) []T {
	return Map(GroupBy(items, func(item T) T { return item }), func(group []T) T { return group[0] })
}

// Set returns the keys that some items have.
func Set[T any, K comparable](items []T, key func(T) K) map[K]bool {
	set := make(map[K]bool, len(items))
	for _, item := range items {
		set[key(item)] = true
	}
	return set
}

func First[T any](items []T, most int) []T { return slices.Clone(items[:min(len(items), most)]) }

// MapParallel is each for work that reads, so that the round trips overlap. A crash comes back to the caller.
func MapParallel[T, U any](items []T, of func(T) U) []U {
	results := make([]func() U, len(items))
	var wg sync.WaitGroup
	for i, item := range items {
		results[i] = sync.OnceValue(func() U { return of(item) })
		wg.Go(func() {
			defer func() { _ = recover() }()
			results[i]()
		})
	}
	wg.Wait()
	return Map(results, func(result func() U) U { return result() })
}

// Parallel makes reads at once, which the view then remembers.
func Parallel(reads ...func()) {
	MapParallel(reads, func(read func()) bool {
		read()
		return true
	})
}
