package triage

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// credentialForms have a § where the credential is, and what is masked with it in «».
var credentialForms = []string{
	`token: §`, `client_secret: §`, `password = "§"`, `aws_secret_access_key = §`, `SECRET_KEY=§`, `--password §`, `--token §`,
	`{Username:admin Password:§}`, `{"secretAccessKey":"§"}`, `{'password': '§'}`, `Authorization:[Basic §]`, `client-key-data: §`,
	`http://«bob:§/y»@proxy`, `httpProxy: «bob:§»@proxy:3128`, `«root:§»@tcp(db)`,

	`secret: §`, `bindPassword: '§'`, `password: "«two § words»"`, `password: "«a\"§»"`, `DB_PASSWORD="§"`, `passphrase := "§"`, `:password => "§"`,
	`{\"password\":\"§\",\"user\":\"bob\"}`, `{"auths":{"quay.io":{"auth":"§"}}}`, `map[password:§ user:bob]`, `X-Api-Key: §`,
	`--client-secret=§`, `--password "§"`, `["--token", "§"]`, `--creds «bob:§»`, "password: |\n  §", `password=«§,§&§»`,
	`Authorization: Bearer §`, `Proxy-Authorization: Basic §`, `"Authorization": ["Bearer §"]`, `"Authorization":[]string{"Basic §"}`,
	`Server=db;Pwd=§;Database=shop`, `AccountName=a;AccountKey=§;EndpointSuffix=core`, `https://host/cb?access_token=§&state=1`,
	`postgres://«bob:§@§»@db:5432/shop`, `https://«§»@git.example.com/repo`, `redis://«:§»@cache`, `https://«x-access-token:§»@git.example.com`,
	`httpsProxy: «bob:§»@proxy`, `«user:§»@proxy:3128`, `HTTPS_PROXY=«http://bob:§@proxy:3128»`,
	"-----BEGIN RSA PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\n\n§\n»-----END RSA PRIVATE KEY-----",
}

// filled returns a form with a credential in it, and as it should be masked.
func filled(form, credential string) (text, want string) {
	text = strings.NewReplacer("§", credential, "«", "", "»", "").Replace(form)
	if before, rest, found := strings.Cut(form, "«"); found {
		_, after, _ := strings.Cut(rest, "»")
		return text, before + "***" + after
	}
	return text, strings.ReplaceAll(form, "§", "***")
}

var causes = []string{
	`secret "pull-secret" not found`, `token: expired`, `secret/foo`, `secrets "x" is forbidden`, `--token-file=/path`, `secretName: x`,
	`invalid argument "/certs/tls.crt,/certs/tls.key:" for "--tls-sni-cert-key" flag: empty names list`,
	`failed to get token: Post "https://oauth.example.com/token": dial tcp 10.0.0.1:443: i/o timeout`, `serviceaccount token has expired`,
	`quay.io/x@sha256:0a1b2c3d4e5f`, `quay.io/x:v1@sha256:0a1b2c3d4e5f`, `docker://registry:5000/os:4.18@sha256:0a1b2c3d4e5f`,
	`failed to refresh token: oauth2: cannot fetch token: 401 Unauthorized`, `invalid token: x509: certificate has expired`, `token: EOF`,
	`failed to get credentials: NoCredentialProviders: no valid providers`, `token: AADSTS7000215: Invalid client secret provided`,
	`token: invalid_grant: account disabled`, `bad password: too short`, `read password: open /etc/db/password: no such file`,
	`missing secret: etcd-client`, `secret="openshift-config/pull-secret"`, `secrets: etcd-all-certs-3`, `secret/builder-token: changed`,
	`failed to sync secret: secrets "router-certs" not found`, `volume "kube-api-token": failed to sync`, `flag --token is required`, `--password --verbose`,
	`automountServiceAccountToken: false`, `--client-key /etc/tls/tls.key`, `Secret:&SecretVolumeSource{SecretName:tls}`,
	`unauthorized: authentication required`, `invalid username/password: unauthorized`, `basic authentication failed`, `invalid bearer token`,
	`User:bob@example.com`, `https://api.example.com:6443/apis/users/bob@example.com`, `unit:getty@tty1.service`, `core@10.0.0.1:22`,
	`k8s.io/client-go@v0.31.1/tools/cache/reflector.go:243`, `unable to verify signature: sha256:0a1b2c`, `node highs_and_lows_of_the_day`,
	`object-"ns"/"cookie-secret": watch of *v1.Secret ended`, `"secret": map[string]interface{}{`, `TOKEN=$(cat token)`, `^[0-9A-Za-z_.:/=+-@]+$`,
}

func TestMaskHidesEachFormAndNothingAroundIt(t *testing.T) {
	for _, form := range credentialForms {
		for _, credential := range []string{"hunter2", "swordfish", "SECRETVALUE", "wJalrXUtnFEMI+K7MDENG=="} {
			if text, want := filled(form, credential); Mask(text) != want {
				t.Errorf("Mask(%q) = %q, want %q", text, Mask(text), want)
			}
		}
	}
	for text, want := range map[string]string{
		"sent Basic Ym9iOmh1bnRlcjI= twice":   "sent Basic *** twice",
		`line\nglpat-0123456789abcdef`:        `line\nglpat-***`,
		"token: expired, password: swordfish": "token: expired, password: ***",
	} {
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func pickOne(r *rand.Rand, from ...string) string { return from[r.IntN(len(from))] }

// ordinaryError chains clauses as wrapped Go errors do.
func ordinaryError(r *rand.Rand) string {
	var text strings.Builder
	for range r.IntN(4) {
		text.WriteString(pickOne(r, "failed to", "unable to", "cannot", "could not") + " " + pickOne(r, "get", "read", "refresh", "sync") + " " +
			pickOne(r, "token", "secret", "password", "credentials", "pull secret", "client_secret", "bearer token", "pod", "the API key") + ": ")
	}
	if text.Len() > 0 {
		text.WriteString(pickOne(r, "context deadline exceeded", "not found", "Unauthorized", "rpc error: code = Unknown", "permission denied",
			`Get "https://172.30.0.1:443/api"`, "503 Service Unavailable", "x509: unknown authority", "revoked") + pickOne(r, "; ", ", ", "\n", ". "))
	}
	return text.String() + pickOne(r, causes...)
}

func TestMaskLeavesOrdinaryErrorsAlone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		if text := ordinaryError(r); Mask(text) != text {
			t.Fatalf("Mask(%q) = %q", text, Mask(text))
		}
	}
}

func generatedCredential(r *rand.Rand) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	alphabet := pickOne(r, "0123456789abcdef", letters, letters+"+", letters+"-_.~", letters+"!#$%^*")
	credential := make([]byte, 12+r.IntN(200))
	for i := range credential {
		credential[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(credential)
}

func TestNoGeneratedCredentialSurvivesAndMaskingTwiceChangesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		credential := generatedCredential(r)
		form, _ := filled(pickOne(r, credentialForms...), credential)
		before, after := ordinaryError(r)+pickOne(r, "; ", "\n"), pickOne(r, " ", "\n", ", ", ": ")+ordinaryError(r)
		masked := Mask(before + form + after)
		for i := 0; i+8 <= len(credential); i++ {
			if part := credential[i : i+8]; strings.Contains(masked, part) {
				t.Fatalf("%q of %q survives in %q", part, form, masked)
			}
		}
		if !strings.HasPrefix(masked, before) || !strings.HasSuffix(masked, after) || Mask(masked) != masked {
			t.Fatalf("%q gives %q, and then %q", before+form+after, masked, Mask(masked))
		}
	}
}

// The time for a byte should not grow with the size.
func BenchmarkMask(b *testing.B) {
	for name, unit := range map[string]string{
		"log":    "E0207 16:45:07.1 controller.go:114] failed to sync pod openshift-dns/dns-x7k2p: dial tcp 10.0.1.7:443: connection refused\n",
		"causes": strings.Join(causes, "\n"), "word": "a", "keys": "token:{", "values": "password=a ", "ats": "a@sha256:", "urls": "a://b:c@", "tokens": "eyJ",
	} {
		for _, size := range []int{1 << 16, 1 << 20} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Mask(text)
				}
			})
		}
	}
}
