# Generated from the playbooks by `make generate`. DO NOT EDIT.
# What the playbooks read. It has no write and no Secret.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-read}
rules:
  - apiGroups: [""]
    resources: ["configmaps", "events", "nodes", "pods"]
    verbs: ["get", "list"]
  - apiGroups: ["admissionregistration.k8s.io"]
    resources: ["mutatingwebhookconfigurations", "validatingwebhookconfigurations"]
    verbs: ["get", "list"]
  - apiGroups: ["apiregistration.k8s.io"]
    resources: ["apiservices"]
    verbs: ["get", "list"]
  - apiGroups: ["apiserver.openshift.io"]
    resources: ["apirequestcounts"]
    verbs: ["get", "list"]
  - apiGroups: ["apps"]
    resources: ["daemonsets", "deployments"]
    verbs: ["get", "list"]
  - apiGroups: ["certificates.k8s.io"]
    resources: ["certificatesigningrequests"]
    verbs: ["get", "list"]
  - apiGroups: ["config.openshift.io"]
    resources: ["clusteroperators", "clusterversions", "imagedigestmirrorsets", "infrastructures", "proxies"]
    verbs: ["get", "list"]
  - apiGroups: ["coordination.k8s.io"]
    resources: ["leases"]
    verbs: ["get", "list"]
  - apiGroups: ["discovery.k8s.io"]
    resources: ["endpointslices"]
    verbs: ["get", "list"]
  - apiGroups: ["kubevirt.io"]
    resources: ["virtualmachineinstances"]
    verbs: ["get", "list"]
  - apiGroups: ["machineconfiguration.openshift.io"]
    resources: ["machineconfignodes", "machineconfigpools"]
    verbs: ["get", "list"]
  - apiGroups: ["operator.openshift.io"]
    resources: ["authentications", "consoles", "etcds", "imagecontentsourcepolicies", "kubeapiservers", "kubecontrollermanagers", "kubeschedulers", "openshiftapiservers", "openshiftcontrollermanagers", "storages"]
    verbs: ["get", "list"]
  - apiGroups: ["policy"]
    resources: ["poddisruptionbudgets"]
    verbs: ["get", "list"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upgradebot-read}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-read}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
