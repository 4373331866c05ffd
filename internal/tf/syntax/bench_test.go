package syntax

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const benchResource = `
# One of many resources.
resource "widget_box" "b%d" {
  count = var.enabled && length(var.zones) > 0 ? 1 : 0
  name  = "${var.prefix}-box-${count.index}"
  zones = [for zone in var.zones : lower(zone) if zone != ""]
  tags  = merge(var.tags, { Name = "box", Team = local.team })

  rule {
    port   = 443
    policy = <<-EOT
      allow ${widget_role.main.id}
    EOT
  }
}
`

func BenchmarkOutline(b *testing.B) {
	const blocks = 50
	var src []byte
	for i := range blocks {
		src = fmt.Appendf(src, benchResource, i)
	}
	b.Run("own", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			body, problem := Outline("main.tf", src)
			if problem != nil || len(body.Blocks) != blocks {
				b.Fatal(len(body.Blocks), problem)
			}
		}
	})
	b.Run("hclsyntax", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			_, diags := hclsyntax.ParseConfig(src, "main.tf", hcl.InitialPos)
			if diags.HasErrors() {
				b.Fatal(diags)
			}
		}
	})
}
