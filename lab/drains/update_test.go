package drains

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
)

// An outcome is what a real update did.
type outcome struct {
	drained []string
	// held has the pods that could not be evicted, and why says what the cluster shows as the reason for the first.
	held []corev1.Pod
	why  string
}

var updateInProgress = corev1.Taint{Key: "UpdateInProgress", Effect: corev1.TaintEffectPreferNoSchedule}

// update stands in for the machine-config operator. A reboot lasts until no drain can go on, as it takes minutes.
// The update sticks when no node reboots, the cluster is at rest, and oc then evicts nothing.
func (r *rig) update() (o outcome) {
	r.updating = true
	var out []string
	queued, poolOf := map[*pool][]string{}, map[string]*pool{}
	begin := func(p *pool) {
		if nodes := queued[p]; len(nodes) > 0 {
			r.changeNode(nodes[0], func(n *corev1.Node) { n.Spec.Unschedulable = true })
			out, queued[p] = append(out, nodes[0]), nodes[1:]
		}
	}
	// Starting oc is dear, so until the verdict it asks again only when a budget in its way has changed.
	tried := map[string]string{}
	untried := func(s state) []string {
		return slices.DeleteFunc(slices.Clone(out), func(node string) bool {
			last := tried[node]
			tried[node] = s.inTheWayOf(node)
			return tried[node] == last
		})
	}
	for _, p := range r.pools {
		if p.paused {
			continue
		}
		queued[p] = p.nodes
		for _, name := range p.nodes {
			poolOf[name] = p
			r.changeNode(name, func(n *corev1.Node) { n.Spec.Taints = append(n.Spec.Taints, updateInProgress) })
		}
		for range p.atOnce {
			begin(p)
		}
	}
	for len(out) > 0 {
		for s := r.settle(); r.drain(untried(s), s); s = r.settle() {
		}
		s := r.settle()
		rebooting := slices.DeleteFunc(slices.Clone(out), func(node string) bool { return len(s.toEvict(node)) > 0 })
		if len(rebooting) == 0 {
			if s = r.rest(); r.drain(out, s) {
				continue
			}
			for _, node := range out {
				o.held = append(o.held, s.toEvict(node)...)
			}
			o.why = r.why(s, o.held[0].Namespace)
			return o
		}
		back := oneOf(r.dice, rebooting...)
		r.changeNode(back, func(n *corev1.Node) {
			n.Spec.Unschedulable = false
			n.Spec.Taints = slices.DeleteFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == updateInProgress.Key })
		})
		o.drained, out = append(o.drained, back), slices.DeleteFunc(out, func(node string) bool { return node == back })
		begin(poolOf[back])
	}
	return o
}

func (s state) toEvict(node string) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(s.pods), func(pod corev1.Pod) bool { return pod.Spec.NodeName != node || pod.Namespace == "agent" })
}

// inTheWayOf sums up a node's pods and their budgets.
func (s state) inTheWayOf(node string) (summary string) {
	for _, pod := range s.toEvict(node) {
		summary += string(pod.UID)
		for _, b := range s.budgets {
			if b.Namespace == pod.Namespace {
				summary += fmt.Sprint(" ", b.Status.CurrentHealthy)
			}
		}
	}
	return summary
}

// drain has oc try each pod of the nodes once, and reports whether any was evicted.
func (r *rig) drain(nodes []string, before state) bool {
	var wg sync.WaitGroup
	var tried []corev1.Pod
	for _, node := range nodes {
		if pods := before.toEvict(node); len(pods) > 0 {
			tried = append(tried, pods...)
			wg.Go(func() { r.runOC(node, pods) })
		}
	}
	if wg.Wait(); len(tried) == 0 {
		return false
	}
	after := r.look().pods
	return slices.ContainsFunc(tried, func(pod corev1.Pod) bool {
		return !slices.ContainsFunc(after, func(now corev1.Pod) bool { return now.UID == pod.UID && now.DeletionTimestamp == nil })
	})
}

// runOC drains with the machine-config controller's settings. It stops oc once the server has answered for each pod,
// since oc would sleep for five seconds before it asks again.
func (r *rig) runOC(node string, pods []corev1.Pod) {
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, r.oc, "adm", "drain", node, "--force", "--ignore-daemonsets", "--delete-emptydir-data", "--grace-period=-1", "--timeout=90s", "-v=6")
	log := &evictionLog{pods: pods, answered: stop}
	cmd.Env, cmd.Stderr = r.env, log
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		_, _ = os.Stderr.WriteString(log.text.String())
		panic(err)
	}
}

// An evictionLog reads oc's log of its requests.
type evictionLog struct {
	text     strings.Builder
	pods     []corev1.Pod
	answered func()
}

func (l *evictionLog) Write(data []byte) (int, error) {
	l.text.Write(data)
	if !slices.ContainsFunc(l.pods, func(pod corev1.Pod) bool { return !strings.Contains(l.text.String(), "/pods/"+pod.Name+"/eviction") }) {
		l.answered()
	}
	return len(data), nil
}

// why sorts a stuck drain by what the real controllers and the real scheduler say of the workload that holds it.
func (r *rig) why(s state, namespace string) string {
	w := r.workload(namespace)
	status := s.budgets[slices.IndexFunc(s.budgets, func(b policyv1.PodDisruptionBudget) bool { return b.Namespace == namespace })].Status
	switch {
	case w.overlapping():
		return "two-budgets"
	case int(status.DesiredHealthy) >= w.replicas:
		return "too-strict"
	case w.kind == "Pod":
		return "bare-pods"
	case s.count(namespace, unwell) > 0:
		return "unwell"
	}
	for _, reason := range [][2]string{{"Insufficient", "no-room"}, {"topology spread", "spread"}, {"anti-affinity", "anti-affinity"}, {"PersistentVolume", "volume"}} {
		if s.count(namespace, func(pod corev1.Pod) bool {
			return unschedulable(pod) && strings.Contains(pod.Status.Conditions[0].Message, reason[0])
		}) > 0 {
			return reason[1]
		}
	}
	return "no-other-node"
}
