package kube

import (
	"context"

	"github.com/upgradebot/upgradebot/lab/internal/program"
)

// StartScheduling runs the real scheduler, and the real controllers of budgets, Deployments, ReplicaSets,
// StatefulSets and DaemonSets, until the server stops. Nothing starts the pods.
func (s *Server) StartScheduling(ctx context.Context) error {
	kubeconfig := s.group.Path("scheduling.kubeconfig")
	if err := WriteKubeconfig(kubeconfig, "lab", s.admin); err != nil {
		return err
	}
	flags := []string{"--kubeconfig=" + kubeconfig, "--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=1000"}
	if _, err := s.run(ctx, program.Scheduler, flags...); err != nil {
		return err
	}
	_, err := s.run(ctx, program.ControllerManager, append(flags, "--controllers=disruption,deployment,replicaset,statefulset,daemonset")...)
	return err
}
