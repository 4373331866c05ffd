package safetext

import "testing"

func TestAMaskedAddressKeepsOnlyItsHost(t *testing.T) {
	// The digest is stored in sum files. It is the start of `printf TOKEN/m.tgz | sha256sum`.
	const digest = "sha256:00e4a4f87a14276f"
	for address, want := range map[string]string{
		"https://dl.example/TOKEN/m.tgz":                  "https://dl.example/" + digest,
		"https://u:p@dl.example/TOKEN/m.tgz//sub?sig=abc": "https://dl.example/" + digest,
		"s3::https://dl.example:8443/TOKEN/m.tgz":         "s3::https://dl.example:8443/" + digest,
		"git::dl.example/TOKEN/m.tgz.git":                 "git::dl.example/" + digest,
		"https://dl.example/" + digest:                    "https://dl.example/" + digest,
		"https://dl.example?token=abc":                    "https://dl.example",
	} {
		if got := Masked(address); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
}

func TestARepositoryIsMaskedOnlyIfItsPathCouldHoldAToken(t *testing.T) {
	for address, shown := range map[string]bool{
		"https://github.com/Azure/terraform-azurerm-AKS.git":         true,
		"ssh://git.corp.example/infra/terraform-aws-route53":         true,
		"https://git.corp.example/k8s/ec2_v2.git":                    true,
		"https://gist.github.com/aa5a315d61ae9438b18d.git":           false,
		"https://git.corp.example/Zq7Kd2Xw9Lp4Vb6T/net.git":          false,
		"https://git.corp.example/123e4567-e89b-12d3-a456-426/n.git": false,
		"https://git.corp.example/s3cr3t/net.git":                    false,
	} {
		if got := Repository(address); (got == address) != shown {
			t.Errorf("%s gives %s", address, got)
		}
	}
}
