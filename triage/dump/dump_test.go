package dump_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/upgradebot/upgradebot/triage"
	"github.com/upgradebot/upgradebot/triage/dump"
)

var gatheredAnswers = answers{
	{Resource: versions, Name: "version"}:                             "version",
	{Resource: operators}:                                             "dns etcd",
	{Resource: operators, Name: "ingress"}:                            "(does not exist)",
	{Resource: nodes, Summary: true}:                                  "a b",
	{Resource: nodes, Name: "c"}:                                      "(does not exist)",
	{Resource: requests}:                                              "",
	{Resource: configs, Name: "rendered-x-0"}:                         "(does not exist)",
	{Resource: pools}:                                                 "(not in the capture)",
	{Resource: triage.MachineConfigNodes.Resource}:                    "(does not exist)",
	{Resource: pods, Namespace: "openshift-etcd"}:                     "etcd-a guard-b",
	{Resource: pods, Namespace: "openshift-etcd", Name: "etcd-c"}:     "(does not exist)",
	{Resource: pods, Namespace: "openshift-etcd", Labels: "app=etcd"}: "etcd-a",
	{Resource: pods, Fields: "spec.nodeName=b"}:                       "guard-b (only partly in the capture)",
	{Resource: pods, Namespace: "shop", Name: "db-0"}:                 "(not in the capture)",
	{Resource: budgets, Namespace: "openshift-etcd"}:                  "",
	{Resource: budgets, Namespace: "shop"}:                            "(not in the capture)",
}

func TestEveryPackagingOfAMustGatherReadsTheSame(t *testing.T) {
	stale := files{"config/node/gone.json": `{"metadata":{"name":"gone"}}`}
	gather := mustGather().with(files{"insights-data/insights-2024-06-30-010101.tar.gz": gzipped(t, stale.tar(t))})
	deep := gather.under("case 123/must-gather.local.1/registry-example-com-sha256-ab/")
	windows := files{}
	for name, text := range deep {
		windows[strings.ReplaceAll(name, "/", `\`)] = text
	}
	for name, read := range map[string]func(*testing.T) *dump.Capture{
		"folder":         func(t *testing.T) *dump.Capture { return open(t, deep.folder(t)) },
		"current folder": func(t *testing.T) *dump.Capture { t.Chdir(gather.folder(t)); return open(t, ".") },
		"tar":            func(t *testing.T) *dump.Capture { return open(t, saved(t, "a.tar", deep.tar(t))) },
		"tar.gz, renamed": func(t *testing.T) *dump.Capture {
			return open(t, saved(t, "a.bin", gzipped(t, gather.under("./").tar(t))))
		},
		"zip":             func(t *testing.T) *dump.Capture { return open(t, saved(t, "a.zip", deep.zip(t))) },
		"tar.xz":          func(t *testing.T) *dump.Capture { return open(t, saved(t, "a.tar.xz", xzipped(t, deep.tar(t)))) },
		"zip of Windows":  func(t *testing.T) *dump.Capture { return open(t, saved(t, "a.zip", windows.zip(t))) },
		"tar.gz on stdin": func(t *testing.T) *dump.Capture { return piped(t, gzipped(t, deep.tar(t))) },
		"zip on stdin":    func(t *testing.T) *dump.Capture { return piped(t, deep.zip(t)) },
		"tar.gz in a zip in a folder": func(t *testing.T) *dump.Capture {
			return open(t, files{"case.zip": files{"mg.tgz": gzipped(t, deep.tar(t))}.zip(t)}.folder(t))
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := read(t)
			gatheredAnswers.check(t, c)
			if got, want := c.Options().Now, time.Date(2024, 7, 1, 10, 4, 9, 0, time.UTC); !got.Equal(want) {
				t.Errorf("time: got %v, want %v", got, want)
			}
			for previous, want := range map[bool]string{false: "filler\nno leader\n", true: "panic\n"} {
				q := triage.LogQuery{Namespace: "openshift-etcd", Pod: "etcd-a", Container: "etcd", Previous: previous, Lines: 2}
				if got, err := c.Logs(t.Context(), q); got != want || err != nil {
					t.Errorf("%v: got %q, %v", q, got, err)
				}
			}
			if spots := c.BlindSpots(); len(spots) > 0 {
				t.Errorf("broken files: %v", spots)
			}
		})
	}
}

func TestLooseFilesProveNothingAbsent(t *testing.T) {
	c := open(t, files{
		"nodes.txt":  list("List", object(nodes, "a", "")),
		"output":     list("List", object(budgets, "shop/db", ""), object(budgets, "bank/db", "")),
		"a/pods.yml": list("List", object(pods, "shop/db-0", "spec:\n  nodeName: a\n")),
		"mc.yaml":    list("List", object(configs, "00-worker", ""), object(configs, "rendered-x-1", "")),
		"other.yaml": strings.Replace(object(nodes, "cluster", ""), "v1", "config.openshift.io/v1", 1),
		"notes.md":   "kind: of a mess: really\n",
	}.folder(t))
	answers{
		{Resource: nodes}:                           "a",
		{Resource: nodes, Name: "b"}:                "(not in the capture)",
		{Resource: configs, Name: "rendered-x-0"}:   "(not in the capture)",
		{Resource: budgets}:                         "db db",
		{Resource: pods, Namespace: "shop"}:         "db-0",
		{Resource: pods, Namespace: "bank"}:         "(not in the capture)",
		{Resource: pods, Fields: "spec.nodeName=a"}: "db-0 (only partly in the capture)",
	}.check(t, c)
	if spots := c.BlindSpots(); len(spots) > 0 {
		t.Errorf("broken files: %v", spots)
	}
}

func TestWhatOCPrintsForPeopleIsNamed(t *testing.T) {
	capture := files{
		"nodes.yaml":   object(nodes, "a", ""),
		"co.txt":       "$ oc get co\r\nNAME   VERSION   AVAILABLE\r\ndns    4.16.3    True\r\n",
		"pods":         "NAMESPACE   NAME   READY\nshop        db-0   0/1\n",
		"describe.log": "Name:         worker\nNamespace:    \nLabels:       <none>\n",
		"notes.txt":    "NAME the cause first.\n",
	}
	for _, c := range []*dump.Capture{open(t, capture.folder(t)), piped(t, gzipped(t, capture.tar(t)))} {
		var named []string
		for _, spot := range c.BlindSpots() {
			if named = append(named, filepath.Base(spot.What)); !strings.Contains(spot.Why, "oc get -o yaml") {
				t.Errorf("got %v", spot)
			}
		}
		if got := strings.Join(named, " "); got != "co.txt describe.log pods" {
			t.Errorf("named: %s", got)
		}
	}
}

func TestAnItemWithNoNameMattersOnlyIfItsKindIsRead(t *testing.T) {
	c := open(t, files{
		"nodes.yaml":     object(nodes, "a", ""),
		"discovery.yaml": strings.Replace(list("APIGroupDiscoveryList", "metadata: {}\nversions: []\n"), "v1", "apidiscovery.k8s.io/v2", 1),
		"pods.yaml":      list("PodList", "metadata: {namespace: shop}\n"),
	}.folder(t))
	if spots := c.BlindSpots(); len(spots) > 0 {
		t.Errorf("broken files: %v", spots)
	}
	answers{{Resource: pods, Namespace: "shop"}: "(a file is broken)"}.check(t, c)
	if spots := c.BlindSpots(); len(spots) != 1 || filepath.Base(spots[0].What) != "pods.yaml" {
		t.Errorf("broken files: %v", spots)
	}
}

func TestAnOlderMustGatherListsWebhooksInAFolderOfTheirOwn(t *testing.T) {
	mutating, validating := triage.MutatingWebhooks.Resource, triage.ValidatingWebhooks.Resource
	answers{{Resource: mutating}: "", {Resource: validating}: "policy"}.check(t, open(t, mustGather().with(files{
		"web_hooks/mutatingwebhookconfigurations.yaml":   list("List"),
		"web_hooks/validatingwebhookconfigurations.yaml": list("List", object(validating, "policy", "")),
	}).folder(t)))
}

func TestAHostedClusterHasNoPools(t *testing.T) {
	c := piped(t, object(triage.Infrastructures.Resource, "cluster", "status:\n  controlPlaneTopology: External\n  apiServerURL: https://api.prod-east.example.com:6443\n"))
	answers{{Resource: pools}: "(does not exist)"}.check(t, c)
	if got := c.Options().Cluster; got != "prod-east" {
		t.Errorf("cluster: got %q", got)
	}
}

func TestInsightsIsReadByPath(t *testing.T) {
	c := piped(t, gzipped(t, files{
		"config/version.json":              `{"metadata":{"name":"version"}}`,
		"config/clusteroperator/dns":       `{"metadata":{"name":"dns"}}`,
		"config/clusteroperator/etcd.json": `{"metadata":{"name":"etcd"}}`,
		"config/node/a.example.com.json":   `{"metadata":{"name":"a.example.com"}}`,
		"config/pdbs/shop/db.json":         `{"metadata":{"name":"db","namespace":"shop"}}`,
		"config/pod/shop/db-0.json":        `{"metadata":{"name":"db-0","namespace":"shop"}}`,
		"events/shop.json":                 `{"items":[{"namespace":"shop","reason":"Failed"}]}`,

		"config/pod/shop/logs/db-0/db_current.log":                                   "2024-07-01T10:00:00Z full\n",
		"config/machineconfigs/00-master.json":                                       `{"metadata":{"name":"00-master"}}`,
		"config/machineconfigs/00-worker.json":                                       `{"metadata":{"name":"00-worker"}}`,
		"config/machineconfigs/rendered-x-1.json":                                    `{"metadata":{"name":"rendered-x-1"}}`,
		"config/certificatesigningrequests/csr-1.json":                               `{"ObjectMeta":{"name":"csr-1"},"Spec":{"Username":"system:node:a","Request":{}}}`,
		"config/clusteroperator/operator.openshift.io/etcd/cluster.json":             `{"apiVersion":"operator.openshift.io/v1","kind":"Etcd","name":"cluster","spec":{}}`,
		"cluster-scoped-resources/rbac.authorization.k8s.io/clusterroles/admin.json": `{"metadata":{"name":"admin"}}`,
	}.tar(t)))
	answers{
		{Resource: versions, Name: "version"}:              "version",
		{Resource: operators}:                              "dns etcd",
		{Resource: nodes}:                                  "a.example.com",
		{Resource: requests}:                               "csr-1",
		{Resource: budgets, Namespace: "shop"}:             "db",
		{Resource: pods, Namespace: "shop"}:                "db-0 (not in an Insights archive)",
		{Resource: configs, Name: "rendered-x-0"}:          "(not in an Insights archive)",
		{Resource: triage.Etcds.Resource, Name: "cluster"}: "(not in an Insights archive)",
	}.check(t, c)
	if got, err := c.Logs(t.Context(), triage.LogQuery{Namespace: "shop", Pod: "db-0", Container: "db", Lines: 5}); got != "full\n" {
		t.Errorf("log: got %q, %v", got, err)
	}
}

func TestTheNewestCopyOfAnObjectWins(t *testing.T) {
	at := func(version, state string) string {
		return object(nodes, "a", "  resourceVersion: \""+version+"\"\n  labels:\n    state: "+state+"\n")
	}
	c := open(t, files{"1.yaml": at("99", "before"), "2.yaml": at("100", "after"), "cluster-scoped-resources/core/nodes/a.yaml": at("98", "before")}.folder(t))
	answers{{Resource: nodes, Labels: "state=after"}: "a", {Resource: nodes, Labels: "state=before"}: ""}.check(t, c)
}

func TestTimeIsTheCapturesOwn(t *testing.T) {
	operator := object(operators, "dns", "status:\n  conditions:\n  - lastTransitionTime: \"2023-11-03T17:00:00Z\"\n")
	pool := object(pools, "master", "status:\n  certExpirys:\n  - expiry: \"2033-11-01T00:00:00Z\"\n")
	node := func(created, heartbeat string) string {
		return object(nodes, "a", "  creationTimestamp: "+created+"\n  deletionTimestamp: 2030-01-01T00:00:00Z\nstatus:\n  conditions:\n  - lastHeartbeatTime: "+heartbeat+"\n")
	}
	for name, tc := range map[string]struct{ node, want string }{
		"stuck for days":             {node("2023-01-01T00:00:00Z", "2023-11-09T08:00:00Z"), "2023-11-09T08:00:00Z"},
		"nodes saved the day before": {node("2023-01-01T00:00:00Z", "2023-11-02T08:00:00Z"), "2023-11-03T17:00:00Z"},
		"nodes of a later cluster":   {node("2024-02-07T16:00:00Z", "2024-02-07T16:30:00Z"), "2023-11-03T17:00:00Z"},
	} {
		if got := piped(t, list("List", operator, pool, tc.node)).Options().Now.Format(time.RFC3339); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestABrokenFileIsNamedAndTheRestIsRead(t *testing.T) {
	cut, _, _ := strings.Cut(list("List", object(pools, "master", ""), object(pools, "worker", "spec:\n  paused: true\n")), "  spec")
	c := open(t, mustGather().with(files{
		"cluster-scoped-resources/core/nodes/b.yaml": object(nodes, "b", "spec:\n  a: b: c\n"),
		"cluster-scoped-resources/core/nodes/c.yaml": "",
		"pools.yaml": cut,
		"pdb.json":   "{\n\"kind\": \"List\",\n\"items\": [{",
	}).folder(t))
	answers{
		{Resource: nodes}:            "a (a file is broken)",
		{Resource: nodes, Name: "c"}: "(a file is broken)",
		{Resource: pools}:            "master (a file is broken)",
		{Resource: operators}:        "dns etcd",
	}.check(t, c)
	got := map[string]string{}
	for _, spot := range c.BlindSpots() {
		got[filepath.Base(spot.What)] = spot.Why
	}
	for name, want := range map[string]string{"b.yaml": "line 6: mapping values", "c.yaml": "no objects", "pools.yaml": "cut short", "pdb.json": "line 3"} {
		if !strings.Contains(got[name], want) {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
}

func TestACutArchiveProvesNothingAbsent(t *testing.T) {
	whole := mustGather().tar(t)
	cut := whole[:strings.Index(whole, "name: b")]
	for name, data := range map[string]string{"a.tar": cut, "a.tgz": gzipped(t, cut)} {
		c := open(t, saved(t, name, data))
		answers{{Resource: operators}: "dns etcd", {Resource: nodes}: "a (only partly in the capture)"}.check(t, c)
		if spots := c.BlindSpots(); len(spots) != 1 || !strings.HasSuffix(spots[0].What, name) || spots[0].Why != "it is cut short" {
			t.Errorf("%s: got %v", name, spots)
		}
	}
}

func TestUnusableInputIsRefusedWithItsCause(t *testing.T) {
	gather := saved(t, "a.tgz", gzipped(t, mustGather().tar(t)))
	cluster := func(id string) string { return object(versions, "version", "spec:\n  clusterID: "+id+"\n") }
	for want, tc := range map[string]struct {
		path   string
		limits dump.Limits
	}{
		"no such file or folder":      {path: filepath.Join(t.TempDir(), "missing")},
		"no Kubernetes objects found": {path: saved(t, "co.txt", "NAME   VERSION   AVAILABLE\ndns    4.16.3    True\n")},
		"unpack it":                   {path: saved(t, "a.7z", "7z\xbc\xaf")},
		"from different clusters":     {path: files{"a.yaml": cluster("one"), "b.yaml": cluster("two")}.folder(t)},
		"use a newer upgradebot":      {path: saved(t, "a.json", `{"apiVersion":"upgradebot/v2","kind":"UpgradebotCapture"}`)},
		"over the limit of 3 files":   {gather, dump.Limits{Files: 3}},
		"MiB unpacked":                {gather, dump.Limits{Unpacked: 1 << 16}},
		"MiB in the temporary file":   {gather, dump.Limits{Temp: 1 << 10}},
		"MiB for one file":            {saved(t, "a.yaml", cluster("one")), dump.Limits{File: 10}},
		"MiB in loose files":          {saved(t, "a.yaml", cluster("one")), dump.Limits{Loose: 10}},
		"of 0 MiB unpacked":           {saved(t, "a.zip", mustGather().zip(t)), dump.Limits{Unpacked: 1 << 16}},
	} {
		if _, err := dump.Open(t.Context(), []string{tc.path}, dump.Options{Limits: tc.limits}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAStalledPipeCanBeInterrupted(t *testing.T) {
	stalled, writer := io.Pipe()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(writer, "apiVersion: v1\n")
		cancel()
	}()
	if _, err := dump.Open(ctx, []string{"-"}, dump.Options{Stdin: stalled}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(t, writer.Close())
}

func TestAnArchiveWritesNothingUnderItsOwnNames(t *testing.T) {
	outer := t.TempDir()
	temp := filepath.Join(outer, "temp")
	must(t, os.Mkdir(temp, 0o700))
	archive := saved(t, "a.tgz", gzipped(t, files{"../up.yaml": object(nodes, "a", ""), outer + "/abs.yaml": object(nodes, "b", "")}.tar(t)))
	t.Setenv("TMPDIR", temp)
	c, err := dump.Open(t.Context(), []string{archive}, dump.Options{})
	must(t, err)
	answers{{Resource: nodes}: "a b"}.check(t, c)
	must(t, c.Close())
	// Only empty folders can be removed.
	must(t, errors.Join(os.Remove(temp), os.Remove(outer)))
}
