package controllers

import (
	"context"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	operatorv1 "github.com/openshift/api/operator/v1"
	configclient "github.com/openshift/client-go/config/clientset/versioned"
	configinformers "github.com/openshift/client-go/config/informers/externalversions"
	applyoperatorv1 "github.com/openshift/client-go/operator/applyconfigurations/operator/v1"
	"github.com/openshift/library-go/pkg/controller/factory"
	"github.com/openshift/library-go/pkg/operator/events"
	"github.com/openshift/library-go/pkg/operator/genericoperatorclient"
	"github.com/openshift/library-go/pkg/operator/revisioncontroller"
	"github.com/openshift/library-go/pkg/operator/staticpod/controller/installer"
	"github.com/openshift/library-go/pkg/operator/staticpod/controller/node"
	"github.com/openshift/library-go/pkg/operator/staticpod/controller/revision"
	"github.com/openshift/library-go/pkg/operator/staticpod/controller/staticpodstate"
	"github.com/openshift/library-go/pkg/operator/status"
	"github.com/openshift/library-go/pkg/operator/v1helpers"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/informers"
	"k8s.io/utils/clock"
)

const (
	namespace = "openshift-etcd"
	podConfig = "etcd-pod"
)

var etcds = operatorv1.GroupVersion.WithResource("etcds")

// startOperator runs the controllers as the etcd operator wires them, and the stand-ins, until the test ends.
func (c *cluster) startOperator() {
	c.Setenv("OPERATOR_IMAGE", "registry.example/etcd-operator")
	config, now := c.server.Config(), clock.RealClock{}
	operator, operatorInformers, err := genericoperatorclient.NewStaticPodOperatorClient(
		now, config, etcds, operatorv1.GroupVersion.WithKind("Etcd"), extractSpec, extractStatus)
	c.check(err)
	configClient := configclient.NewForConfigOrDie(config)
	configInformers := configinformers.NewSharedInformerFactory(configClient, 0)
	clusterWide := informers.NewSharedInformerFactory(c.client, 0)
	namespaced := informers.NewSharedInformerFactoryWithOptions(c.client, 0, informers.WithNamespace(namespace))
	core, recorder, versions := c.client.CoreV1(), events.NewInMemoryRecorder("etcd-operator", now), status.NewVersionGetter()
	related := []configv1.ObjectReference{{Group: etcds.Group, Resource: etcds.Resource, Name: "cluster"}, {Resource: "namespaces", Name: namespace}}
	revisioned := []revision.RevisionResource{{Name: podConfig}}

	controllers := []interface{ Run(context.Context, int) }{
		node.NewNodeController("etcd", operator, clusterWide, recorder, nil),
		revisioncontroller.NewRevisionController("etcd", namespace, revisioned, nil, namespaced, operator, core, core, recorder, nil, nil),
		installer.NewInstallerController("etcd", namespace, "etcd", revisioned, nil, []string{"cluster-etcd-operator", "installer"},
			namespaced, clusterWide, operator, core, core, core, recorder),
		staticpodstate.NewStaticPodStateController("etcd", namespace, "etcd", "etcd", namespaced, operator, core, versions, recorder),
		status.NewClusterOperatorStatusController("etcd", related, configClient.ConfigV1(), configInformers.Config().V1().ClusterOperators(),
			operator, versions, recorder, now),
		c.writer.controller(operator, recorder),
		factory.New().WithInformers(namespaced.Core().V1().Pods().Informer()).WithSync(c.kubelet.sync).ToController("Kubelet", recorder),
	}
	_, err = namespaced.Core().V1().Pods().Informer().AddEventHandler(c.kubelet.recordInstallers())
	c.check(err)

	ctx := c.Context()
	operatorInformers.Start(ctx.Done())
	configInformers.Start(ctx.Done())
	clusterWide.Start(ctx.Done())
	namespaced.Start(ctx.Done())
	var running sync.WaitGroup
	for _, controller := range controllers {
		running.Go(func() { controller.Run(ctx, 1) })
	}
	c.Cleanup(running.Wait)
}

func extractSpec(object *unstructured.Unstructured, manager string) (*applyoperatorv1.StaticPodOperatorSpecApplyConfiguration, error) {
	owned, err := extract(object, manager, applyoperatorv1.ExtractEtcd)
	if err != nil || owned.Spec == nil {
		return nil, err
	}
	return &owned.Spec.StaticPodOperatorSpecApplyConfiguration, nil
}

func extractStatus(object *unstructured.Unstructured, manager string) (*applyoperatorv1.StaticPodOperatorStatusApplyConfiguration, error) {
	owned, err := extract(object, manager, applyoperatorv1.ExtractEtcdStatus)
	if err != nil || owned.Status == nil {
		return nil, err
	}
	return &owned.Status.StaticPodOperatorStatusApplyConfiguration, nil
}

type extractor func(*operatorv1.Etcd, string) (*applyoperatorv1.EtcdApplyConfiguration, error)

func extract(object *unstructured.Unstructured, manager string, ownedBy extractor) (*applyoperatorv1.EtcdApplyConfiguration, error) {
	etcd := &operatorv1.Etcd{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, etcd); err != nil {
		return nil, err
	}
	return ownedBy(etcd, manager)
}

// A typedWriter stands in for the etcd operator's target config controller. Like that one, it reports a condition
// through UpdateStaticPodStatus, and tries again on a change to the Etcd, after a back-off, and once a minute.
type typedWriter struct {
	// backedOff leaves out the retries, as in a deadlock so old that their delay has grown to many minutes.
	backedOff bool
	queue     factory.SyncContext

	mu      sync.Mutex
	message string
	result  error
}

const typedCondition = "TargetConfigControllerDegraded"

func (w *typedWriter) controller(operator v1helpers.StaticPodOperatorClient, recorder events.Recorder) factory.Controller {
	w.queue = factory.NewSyncContext("TargetConfigController", recorder)
	report := func(ctx context.Context, _ factory.SyncContext) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		condition := operatorv1.OperatorCondition{Type: typedCondition, Status: operatorv1.ConditionFalse, Message: w.message}
		_, _, w.result = v1helpers.UpdateStaticPodStatus(ctx, operator, v1helpers.UpdateStaticPodConditionFn(condition))
		if w.backedOff {
			return nil
		}
		return w.result
	}
	return factory.New().WithSyncContext(w.queue).ResyncEvery(time.Minute).WithInformers(operator.Informer()).
		WithSync(report).ToController("TargetConfigController", recorder)
}

// report changes the condition, so that there is something to write.
func (w *typedWriter) report(message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.message, w.result = message, nil
	w.queue.Queue().Add(factory.DefaultQueueKey)
}

func (w *typedWriter) lastError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.result
}
