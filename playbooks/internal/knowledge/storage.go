package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// storageRows are about storage and cloud credentials.
var storageRows = []Row{
	{
		Operators: of("storage"), When: when(`Cannot complete login`, `VSphere.*error parsing secret`, `could not find vSphere credentials`),
		Settings: at(in(kinds.Secret, "kube-system", "vsphere-creds")),
		Means:    "The cluster cannot log in to vCenter",
		Advice:   "Put a working user name and password in that Secret, under the keys HOST.username and HOST.password for each vCenter host. Check that the account is not locked.",
		Sample:   `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vsphere_connection_failed: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: Failed to connect to vSphere: error logging into vcenter: ServerFaultCode: Cannot complete login due to an incorrect user name or password.`,
	},
	{
		Operators: of("storage"), When: when(`VSphere.*secrets? "\S+-credentials" not found`), Passes: true, Needs: of("cloud-credential"),
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vsphere_connection_failed: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: Failed to connect to vSphere: secret "vmware-vsphere-cloud-credentials" not found`,
	},
	{
		Operators: of("storage"), When: when(`vsphere_connection_failed`, `Failed to connect to vSphere`, `error logging into vcenter`),
		Means:  "The cluster cannot connect to vCenter",
		Advice: "Check that vCenter is up, and that the nodes can reach it. Its address is in the ConfigMap openshift-config/cloud-provider-config.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vsphere_connection_failed: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: Failed to connect to vSphere: error logging into vcenter: Post "https://vcenter.example.com/sdk": dial tcp 192.0.2.8:443: i/o timeout`,
	},
	{
		Operators: of("storage"), When: when(`(?:unable|failed) to find VM`),
		Means:  "vCenter does not know one of the nodes",
		Advice: "Check that the node's VM exists in a datacenter of the cloud config, that spec.providerID has its UUID, and that the account may read it.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vcenter_api_error: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: unable to find VM worker-1 by UUID 4210`,
	},
	{
		Operators: of("storage"), When: when(`non_vsphere_node`, `is not a vSphere node`),
		Means:  "A node is not a vSphere machine, and the storage driver needs all to be",
		Advice: "If it is a VM, check that the cloud controller has set its spec.providerID. A cluster with other machines cannot use this driver.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_non_vsphere_node: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: node worker-1 is not a vSphere node: platform-type label is not set to vsphere`,
	},
	{
		Operators: of("storage"), When: when(`check_deprecated_`, `below (?:the )?minimum required version`, `found older vcenter version`),
		Means:  "vSphere is too old for the storage driver",
		Advice: "Update the vCenter, ESXi host or VM hardware version that the message names. Drain a node before its VM is shut down.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_check_deprecated_hw_version: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: node worker-1 has hardware version vmx-13, which is below the minimum required version 15`,
	},
	{
		Operators: of("storage"), When: when(`VSphere.*(?:failed to access|unable to fetch|unable to determine default) data(?:center|store)`),
		Settings: at(cluster(kinds.Infrastructure, "spec.platformSpec.vsphere.failureDomains"), cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "The storage driver cannot use its datacenter or datastore in vCenter",
		Advice:   "Check that it still has that name and path in vCenter, and that the account may read it.",
		Sample:   `VSphereCSIDriverOperatorCR_VMwareVSphereDriverStorageClassController_SyncError: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereDriverStorageClassControllerDegraded: failed to access datastore ds1: datastore 'ds1' not found`,
	},
	{
		Operators: of("storage"), When: when(`VSphereDriverStorageClass.*error \w+ (?:\w+ )?(?:tag|category|profile|polic|pbm|datastore)`),
		Means:  "The storage driver cannot set up its storage policy in vCenter",
		Advice: "Check that the vCenter account may manage tags, categories and storage policies.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereDriverStorageClassController_SyncError: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereDriverStorageClassControllerDegraded: error creating category openshift-prod: 403 Forbidden`,
	},
	{
		Operators: of("storage"), When: when(`not provided by OpenShift`, `found existing unsupported`),
		Means:  "A storage driver from elsewhere has the name of OpenShift's own",
		Advice: "Uninstall that driver and its CSIDriver object, and keep the volumes and claims. No volume can be attached until OpenShift's driver runs.",
		Sample: `CSIDriverStarter_SyncError: CSIDriverStarterDegraded: detected CSI driver ebs.csi.aws.com that is not provided by OpenShift - please remove it before enabling the OpenShift one`,
	},
	{
		Operators: of("storage"), When: when(`CredentialsNotProvisioned`, `Credentials not yet provisioned`, `cloud credentials secret`), Passes: true, Needs: of("cloud-credential"),
		Follow: at(credentialsRequests),
		Sample: `AWSEBSCSIDriverOperatorCR_AWSEBSDriverCredentialsRequestController_CredentialsNotProvisionedYet: AWSEBSCSIDriverOperatorCRAvailable: AWSEBSDriverCredentialsRequestControllerAvailable: Credentials not yet provisioned by cloud-credential-operator`,
	},
	{
		Operators: of("storage"), When: when(`Driver(?:Controller|Node)ServiceController`, `operator to report status`), Passes: true,
		Sample: `AWSEBSCSIDriverOperatorCR_AWSEBSDriverNodeServiceController_Deploying: AWSEBSCSIDriverOperatorCRAvailable: AWSEBSDriverNodeServiceControllerAvailable: Waiting for the DaemonSet to deploy the CSI Node Service`,
	},
	{
		Operators: of("cloud-credential"), When: when(`ModeInvalid`),
		Settings: at(cluster(kinds.CloudCredential, "spec.credentialsMode")),
		Means:    "The cloud credentials mode is not usable",
		Advice:   "Set the mode that the cluster was installed with: Mint, Passthrough, Manual or none.",
		Sample:   `ModeInvalid: operator mode of Automatic is invalid`,
	},
	{
		Operators: of("cloud-credential"), When: when(`ModeMismatch`),
		Settings: at(cluster(kinds.CloudCredential, "spec.credentialsMode")),
		Means:    "Two settings disagree on the cloud credentials mode",
		Advice:   "Set the mode to Manual if credentials are managed by hand. If not, remove disabled from the ConfigMap openshift-cloud-credential-operator/cloud-credential-operator-config.",
		Sample:   `ModeMismatch: legacy configmap disabled setting conflicts with operator config mode of Mint`,
	},
	{
		Operators: of("cloud-credential"), When: when(`CredentialsFailing`, `credentials requests`),
		Follow: at(credentialsRequests),
		Sample: `CredentialsFailing: 1 of 7 credentials requests are failing to sync.`,
	},
}

var credentialsRequests = in(kinds.CredentialsRequest, "openshift-cloud-credential-operator", "")
