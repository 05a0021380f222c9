package main

import (
	"context"
	"time"

	operatorv1 "github.com/openshift/client-go/operator/clientset/versioned/typed/operator/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

// retryTypedStatus does the one thing that the real etcd operator does in the deadlock: it keeps trying a typed
// status update. The server rejects that until the rule is lifted, and then it drops the zeros. etcd goes on crashing.
func retryTypedStatus(ctx context.Context, config *rest.Config, pace time.Duration) error {
	client, err := operatorv1.NewForConfig(config)
	if err != nil {
		return err
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if etcd, err := client.Etcds().Get(ctx, "cluster", metav1.GetOptions{}); err == nil {
			_, _ = client.Etcds().UpdateStatus(ctx, etcd, metav1.UpdateOptions{FieldManager: "cluster-etcd-operator"}) // a rejection is the deadlock
		}
	}, pace)
	return nil
}
