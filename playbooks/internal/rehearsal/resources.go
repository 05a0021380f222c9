package rehearsal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// resources numbers all that pods ask for. A host port counts as a resource of which each node has one.
type resources []corev1.ResourceName

// The resources by which the scheduler scores a node.
const (
	memory = iota
	cpu
)

const hostPort = "host port "

// amounts holds an amount of each of the resources.
type amounts []int64

type request struct {
	name corev1.ResourceName
	// resource is the name's number.
	resource int
	amount   int64
}

func (r *resources) number(name corev1.ResourceName) int {
	if !slices.Contains(*r, name) {
		*r = append(*r, name)
	}
	return slices.Index(*r, name)
}

func amountOf(name corev1.ResourceName, q resource.Quantity) int64 {
	if name == corev1.ResourceCPU {
		return q.MilliValue()
	}
	return q.Value()
}

func requestsOf(whole *corev1.Pod) []request {
	requests := []request{{name: corev1.ResourcePods, amount: 1}}
	for name, q := range resourcehelper.PodRequests(whole, resourcehelper.PodResourcesOptions{}) {
		if amount := amountOf(name, q); amount > 0 {
			requests = append(requests, request{name: name, amount: amount})
		}
	}
	for _, container := range whole.Spec.Containers {
		for _, port := range container.Ports {
			if port.HostPort != 0 && port.HostIP == "" {
				name := fmt.Sprintf("%s%d/%s", hostPort, port.HostPort, cmp.Or(port.Protocol, corev1.ProtocolTCP))
				requests = append(requests, request{name: corev1.ResourceName(name), amount: 1})
			}
		}
	}
	slices.SortFunc(requests, func(a, b request) int { return cmp.Compare(a.name, b.name) })
	return slices.Compact(requests)
}

// offeredBy takes a node that does not say what it has to have plenty.
func (r resources) offeredBy(allocatable corev1.ResourceList) amounts {
	offered := make(amounts, len(r))
	for i, name := range r {
		switch {
		case strings.HasPrefix(string(name), hostPort):
			offered[i] = 1
		case len(allocatable) == 0:
			offered[i] = math.MaxInt64 / 2
		default:
			offered[i] = amountOf(name, allocatable[name])
		}
	}
	return offered
}

func (a amounts) add(requests []request, times int64) {
	for _, r := range requests {
		a[r.resource] += times * r.amount
	}
}

// lacks returns a resource of which there is too little, or -1.
func (a amounts) lacks(requests []request) int {
	for _, r := range requests {
		if a[r.resource] < r.amount {
			return r.resource
		}
	}
	return -1
}

// holds returns how many pods with these requests fit, up to a limit, and the resource that allows no more.
func (a amounts) holds(requests []request, most int) (copies, scarce int) {
	copies = most
	for _, r := range requests {
		if fit := max(0, a[r.resource]/r.amount); fit < int64(copies) {
			copies, scarce = int(fit), r.resource
		}
	}
	return copies, scarce
}
