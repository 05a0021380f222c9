package controllers

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	operatorv1 "github.com/openshift/api/operator/v1"
	"github.com/openshift/library-go/pkg/operator/v1helpers"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	applycorev1 "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/upgradebot/upgradebot/lab/kube"
	"github.com/upgradebot/upgradebot/lab/scenario"
	"github.com/upgradebot/upgradebot/triage"
)

const masters = 3

// A fault is a way into the deadlock.
type fault struct {
	name string
	// healthy is how many members come up before one crashes.
	healthy int
}

var (
	noMember   = fault{"the first member crashes", 0}
	twoMembers = fault{"two healthy members, one crashing and a revision pending", 2}
	faults     = []fault{noMember, twoMembers}
)

// A cluster is the lab's API server with the operator running on it.
type cluster struct {
	*testing.T
	server  *kube.Server
	client  kubernetes.Interface
	kubelet *kubelet
	writer  *typedWriter
	// broken is the node whose etcd crashes.
	broken   string
	revision int
}

// deadlocked lets the controllers install etcd until they meet the fault. They write every status themselves.
func deadlocked(t *testing.T, f fault, writer *typedWriter) *cluster {
	server := kube.Serving(t, scenario.Healthy(time.Now()).Installing(scenario.Release, 2*time.Hour).
		AddYAML(triage.Etcds.Resource, "{metadata: {name: cluster}, spec: {managementState: Managed}}").
		AddYAML(triage.ConfigMaps.Resource, "{metadata: {namespace: %s, name: %s}}", namespace, podConfig))
	client := kubernetes.NewForConfigOrDie(server.Config())
	c := &cluster{T: t, server: server, client: client, writer: writer, kubelet: &kubelet{pods: client.CoreV1().Pods(namespace), room: f.healthy}}
	c.changePodConfig()
	c.startOperator()
	c.await("the rollout reaches the broken node", func() bool { return len(c.kubelet.started()) > f.healthy })
	c.broken = c.kubelet.started()[f.healthy].node
	if f.healthy > 0 {
		c.nextRevision()
	}
	c.await("the crash is reported", func() bool {
		return v1helpers.IsOperatorConditionTrue(read[operatorv1.Etcd](c).Status.Conditions, "StaticPodsDegraded")
	})
	c.awaitRejection()
	c.check(server.AwaitCaches(t.Context()))
	return c
}

func (c *cluster) changePodConfig() {
	c.revision++
	pod := fmt.Sprintf(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"etcd"},"spec":{"containers":[{"name":"etcd","image":"etcd:%d"}]}}`, c.revision)
	config := applycorev1.ConfigMap(podConfig, namespace).WithData(map[string]string{"pod.yaml": pod})
	_, err := c.client.CoreV1().ConfigMaps(namespace).Apply(c.Context(), config, metav1.ApplyOptions{FieldManager: "etcd-operator"})
	c.check(err)
}

// nextRevision changes the pod, and waits until the operator installs that on the broken node.
func (c *cluster) nextRevision() {
	c.Helper()
	c.changePodConfig()
	c.await("the next revision is on the broken node", func() bool {
		pod, err := c.kubelet.pods.Get(c.Context(), "etcd-"+c.broken, metav1.GetOptions{})
		revision := strconv.Itoa(c.revision)
		return err == nil && pod.Labels["revision"] == revision && slices.Contains(c.kubelet.started(), installation{c.broken, revision})
	})
}

func (c *cluster) awaitRejection() {
	c.Helper()
	c.writer.report(rand.Text())
	c.await("a typed write is rejected", func() bool {
		err := c.writer.lastError()
		return err != nil && strings.Contains(err.Error(), "cannot be unset once set")
	})
}

func (c *cluster) awaitTypedWrite() {
	c.Helper()
	message := rand.Text()
	c.writer.report(message)
	c.await("a typed write succeeds", func() bool {
		condition := v1helpers.FindOperatorCondition(read[operatorv1.Etcd](c).Status.Conditions, typedCondition)
		return condition != nil && condition.Message == message
	})
}

// zeros counts the explicit zeros, which OpenShift's own type cannot tell from absent ones.
func (c *cluster) zeros() (count int) {
	for _, entry := range read[triage.StaticPodOperator](c).Status.NodeStatuses {
		if entry.CurrentRevision != nil && *entry.CurrentRevision == 0 {
			count++
		}
	}
	return count
}

// read returns the Etcd as a T.
func read[T any](c *cluster) (etcd T) {
	c.Helper()
	c.get("/apis/operator.openshift.io/v1/etcds/cluster", &etcd)
	return etcd
}

func (c *cluster) get(path string, into any) {
	c.Helper()
	body, err := c.client.Discovery().RESTClient().Get().AbsPath(path).DoRaw(c.Context())
	c.check(err)
	c.check(json.Unmarshal(body, into))
}

func (c *cluster) await(what string, done func() bool) {
	c.Helper()
	if wait.PollUntilContextTimeout(c.Context(), 50*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		c.Fatalf("gave up waiting until %s\ninstallers: %v\nlast typed write: %v\nstatus: %+v",
			what, c.kubelet.started(), c.writer.lastError(), read[operatorv1.Etcd](c).Status)
	}
}

func (c *cluster) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}
