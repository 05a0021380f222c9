package knowledge

import "github.com/upgradebot/upgradebot/playbooks/internal/kinds"

// storageRows are about storage and cloud credentials.
var storageRows = []Row{
	{
		Operators: of("storage"), When: when(`vsphere_connection_failed`, `(?:VSphere|vCenter).*(?:Cannot complete login|(?:failed|error) (?:to connect|connecting|logging))`),
		Settings: at(in(kinds.Secret, "kube-system", "vsphere-creds")),
		Means:    "The cluster cannot log in to vCenter",
		Advice:   "Check that vCenter is up, and put a working user name and password in that Secret. Its address is in the ConfigMap openshift-config/cloud-provider-config.",
		Sample:   `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vsphere_connection_failed: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: Failed to connect to vSphere: Cannot complete login due to an incorrect user name or password.`,
	},
	{
		Operators: of("storage"), When: when(`vcenter_api_error`, `non_vsphere_node`, `unable to find VM`),
		Means:  "vCenter does not know one of the nodes",
		Advice: "Check that node's spec.providerID, that disk.EnableUUID is set on its VM, and that the account may read the VM.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_vcenter_api_error: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: unable to find VM worker-1 by UUID 4210`,
	},
	{
		Operators: of("storage"), When: when(`check_deprecated_`),
		Means:  "vSphere is too old for the storage driver",
		Advice: "Update the vCenter, ESXi host or VM hardware version that the message names.",
		Sample: `VSphereCSIDriverOperatorCR_VMwareVSphereOperatorCheck_check_deprecated_hw_version: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereOperatorCheckDegraded: node worker-1 has hardware version vmx-13, which is below the minimum required version 15`,
	},
	{
		Operators: of("storage"), When: when(`VSphereDriverStorageClass`),
		Settings: at(cluster(kinds.Infrastructure, "spec.cloudConfig")),
		Means:    "The storage driver cannot set up its storage policy in vCenter",
		Advice:   "Check the datastore in the cloud config, and that the account may manage tags and storage policies.",
		Sample:   `VSphereCSIDriverOperatorCR_VMwareVSphereDriverStorageClassController_SyncError: VSphereCSIDriverOperatorCRDegraded: VMwareVSphereDriverStorageClassControllerDegraded: unable to access datastore ds1`,
	},
	{
		Operators: of("storage"), When: when(`CSIDriverStarter.*(?:not provided by OpenShift|already installed)`),
		Means:  "A storage driver from elsewhere has the name of OpenShift's own",
		Advice: "Uninstall that driver and its CSIDriver object. Its volumes are kept.",
		Sample: `CSIDriverStarter_SyncError: CSIDriverStarterDegraded: detected CSI driver ebs.csi.aws.com that is not provided by OpenShift - please remove it before enabling the OpenShift one`,
	},
	{
		Operators: of("storage"), When: when(`CredentialsNotProvisioned`, `cloud credentials secret`), Passes: true, Needs: of("cloud-credential"),
		Follow: at(credentialsRequests),
		Sample: `AWSEBSCSIDriverOperatorCR_CredentialsNotProvisionedYet: AWSEBSCSIDriverOperatorCRAvailable: Waiting for cloud credentials secret provisioned by cloud-credential-operator`,
	},
	{
		Operators: of("storage"), When: when(`Driver(?:Controller|Node)ServiceController`), Passes: true,
		Sample: `AWSEBSCSIDriverOperatorCR_AWSEBSDriverNodeServiceController_Deploying: AWSEBSCSIDriverOperatorCRAvailable: AWSEBSDriverNodeServiceControllerAvailable: Waiting for the DaemonSet to deploy the CSI Node Service`,
	},
	{
		Operators: of("cloud-credential"), When: when(`ModeInvalid`, `ModeMismatch`),
		Settings: at(cluster(kinds.CloudCredential, "spec.credentialsMode")),
		Means:    "The cloud credentials mode is not usable",
		Advice:   "Set a mode that this platform supports.",
		Sample:   `ModeInvalid: operator mode of Mint is invalid`,
	},
	{
		Operators: of("cloud-credential"), When: when(`CredentialsFailing`, `credentials requests`),
		Follow: at(credentialsRequests),
		Sample: `CredentialsFailing: 1 of 7 credentials requests are failing to sync.`,
	},
}

var credentialsRequests = in(kinds.CredentialsRequest, "openshift-cloud-credential-operator", "")
