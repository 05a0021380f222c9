package scenario

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/upgradebot/upgradebot/triage"
)

var (
	osConfigs   = triage.Resource{Group: triage.Pools.Group, Version: "v1", Kind: "MachineOSConfig", Plural: "machineosconfigs"}
	osBuilds    = triage.Resource{Group: triage.Pools.Group, Version: "v1", Kind: "MachineOSBuild", Plural: "machineosbuilds"}
	claims      = triage.Resource{Version: "v1", Kind: "PersistentVolumeClaim", Plural: "persistentvolumeclaims", Namespaced: true}
	attachments = triage.Resource{Group: storagev1.GroupName, Version: "v1", Kind: "VolumeAttachment", Plural: "volumeattachments"}
)

// layerScenarios are about layered pools, volumes and the less common shapes of cluster.
func layerScenarios() []Scenario {
	return []Scenario{
		{Name: "image-build", Playbook: "image-build", Subject: osBuilds.Ref("", "worker-b2"), Verdict: triage.Stuck, Build: func(now time.Time) *Cluster {
			return Healthy(now).Rendered("worker", long).ImageBuild("worker", "Failed", time.Hour, FailedInit("image-build",
				"STEP 2/3: RUN dnf install -y tmuxx\nError: Unable to find a match: tmuxx\n"+`Error: building at STEP "RUN dnf install -y tmuxx": while running runtime: exit status 1`)).
				PoolSays("worker", "ImageBuildDegraded", "True", "Failed to build OS image for pool worker (MachineOSBuild: worker-b2): Failed: Build Failed", time.Hour)
		}},
		{Name: "image-build-at-work", Playbook: "image-build", Subject: osBuilds.Ref("", "worker-b2"), Verdict: triage.Progressing, Build: func(now time.Time) *Cluster {
			return Healthy(now).Rendered("worker", 20*time.Minute).ImageBuild("worker", "Building", 20*time.Minute)
		}},
		{Name: "volume-held", Playbook: "operator-pod", Subject: triage.Deployments.Ref("openshift-image-registry", "image-registry"), Verdict: triage.Stuck, Build: func(now time.Time) *Cluster {
			return Healthy(now).Updating(NextPatch, 3*time.Hour).WaitingOn("image-registry").
				Unavailable("image-registry", "NoReplicasAvailable", "The deployment does not have available replicas", time.Hour).
				Deployment("openshift-image-registry", "image-registry", On("worker-1", Waiting("ContainerCreating", "", time.Hour), Mounting("registry-storage", corev1.ReadWriteOnce))).
				Attached("registry-storage", "worker-0", storagev1.VolumeAttachmentStatus{Attached: true, AttachmentMetadata: map[string]string{"devicePath": "/dev/sdb"}})
		}},
		{Name: "no-fencing", Playbook: "outside-service", Subject: triage.Operators.Ref("", "etcd"), Verdict: triage.Degraded, Build: func(now time.Time) *Cluster {
			return Healthy(now).Remove(triage.Nodes.Resource, "", "master-2").Degraded("etcd", "PacemakerHealthCheck_PacemakerUnhealthy",
				"PacemakerHealthCheckDegraded: master-1 node is unhealthy: fencing unavailable (no agents running)", long)
		}},
		{Name: "service-operator", Playbook: "service-operator", Subject: triage.Operators.Ref("", "aro"), Verdict: triage.Healthy, Build: func(now time.Time) *Cluster {
			c := Healthy(now).AddOperator("aro").Degraded("aro", "CheckFailed", "the cluster's service principal is not valid", long)
			c.Operator("aro").Annotations, c.Operator("aro").Status.Versions[0].Version = nil, "v20260801.00"
			return c
		}},
		{Name: "windows-node", Playbook: "windows-node", Subject: triage.Nodes.Ref("", "win-0"), Verdict: triage.Healthy, Build: func(now time.Time) *Cluster {
			return Healthy(now).AddWindowsNode("win-0").Down("win-0", long)
		}},
	}
}

// ImageBuild makes a pool a layered one, whose build for its target config has a condition such as Building or Failed.
// With any states, the build has a pod.
func (c *Cluster) ImageBuild(pool, condition string, ago time.Duration, pod ...PodState) *Cluster {
	const namespace = "openshift-machine-config-operator"
	build, image := pool+"-b2", "registry.example.com/os/"+pool
	for _, node := range all[corev1.Node](c, triage.Nodes.Resource) {
		if c.poolOf(node) == pool {
			c.Annotated(node.Name, "currentImage", image+"@"+Digest(pool), "desiredImage", image+"@"+Digest(pool))
		}
	}
	if len(pod) > 0 {
		c.Pod(namespace, "build-"+build+"-x7k2q", "create-digest-configmap", Label("job-name", "build-"+build), OwnedBy("batch/v1", "Job", "build-"+build), On("worker-2", pod...))
	}
	return c.AddYAML(osConfigs, `
metadata: {name: %[1]s, annotations: {machineconfiguration.openshift.io/current-machine-os-build: %[2]s}}
spec:
  machineConfigPool: {name: %[1]s}
  imageBuilder: {imageBuilderType: Job}
  renderedImagePushSecret: {name: push}
  renderedImagePushSpec: "%[3]s:latest"`, pool, build, image).AddYAML(osBuilds, `
metadata: {name: %[2]s}
spec: {machineConfig: {name: %[4]s}, machineOSConfig: {name: %[1]s}, renderedImagePushSpec: "%[3]s:%[2]s"}
status:
  buildStart: %[6]q
  conditions: [{type: %[5]s, status: "True", reason: %[5]s, message: Build %[5]s, lastTransitionTime: %[6]q}]`,
		pool, build, image, c.Pool(pool).Spec.Configuration.Name, condition, c.stamp(ago))
}

// FailedInit is a job's pod whose init container failed, with that container's log.
func FailedInit(container, log string) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		Waiting("PodInitializing", "", time.Hour)(c, pod)
		image := pod.Spec.Containers[0].Image
		pod.Spec.InitContainers, pod.Status.Phase = []corev1.Container{{Name: container, Image: image}}, corev1.PodFailed
		pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{
			Name: container, Image: image, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 1, Reason: "Error"}},
		}}
		c.Logged(pod.Namespace, pod.Name, container, log)
	}
}

// Mounting gives a pod a bound claim.
func Mounting(claim string, mode corev1.PersistentVolumeAccessMode) PodState {
	return func(c *Cluster, pod *corev1.Pod) {
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}}
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: claim, VolumeSource: source})
		c.Add(claims, &corev1.PersistentVolumeClaim{
			ObjectMeta: named(pod.Namespace, claim),
			Spec: corev1.PersistentVolumeClaimSpec{
				AccessModes: []corev1.PersistentVolumeAccessMode{mode}, VolumeName: "pv-" + claim,
				Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("100Gi")}},
			},
			Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound},
		})
	}
}

// Attached adds the VolumeAttachment of a claim's volume to a node.
func (c *Cluster) Attached(claim, node string, status storagev1.VolumeAttachmentStatus) *Cluster {
	return c.Add(attachments, &storagev1.VolumeAttachment{
		ObjectMeta: named("", "csi-"+Digest(claim + node)[7:19]), Status: status,
		Spec: storagev1.VolumeAttachmentSpec{Attacher: "csi.example.com", NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: new("pv-" + claim)}},
	})
}

// AddWindowsNode adds a worker that runs Windows, and so has no machine-config daemon.
func (c *Cluster) AddWindowsNode(name string) *Cluster {
	node := c.AddNode(name, "worker").Node(name)
	node.Labels[corev1.LabelOSStable], node.Annotations = string(corev1.Windows), map[string]string{}
	return c
}
