# Generated from the playbooks by `make generate`. DO NOT EDIT.
# The logs of the platform's own pods, in the namespaces that every cluster has. Each folder in
# optional adds one more namespace.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upgradebot-platform-logs}
rules:
  - apiGroups: [""]
    resources: ["pods/log"]
    verbs: ["get"]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-apiserver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-apiserver-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-authentication}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-authentication-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-cluster-machine-approver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-cluster-version}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-config-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-controller-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-controller-manager-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-dns}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-dns-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-etcd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-etcd-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kni-infra}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-apiserver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-apiserver-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-controller-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-controller-manager-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-scheduler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-scheduler-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-storage-version-migrator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-kube-storage-version-migrator-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-machine-config-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-network-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-oauth-apiserver}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-openstack-infra}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-service-ca}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-service-ca-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-user-workload-monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upgradebot-platform-logs, namespace: openshift-vsphere-infra}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upgradebot-platform-logs}
subjects: [{kind: ServiceAccount, name: upgradebot, namespace: upgradebot}]
