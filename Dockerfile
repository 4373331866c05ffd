# A runner may have any older image under this tag, and the image fetches no other toolchain, so go.mod must accept Go 1.26.0.
# The compiler runs natively and cross-compiles. The default serves builders that set no platform.
FROM --platform=${BUILDPLATFORM:-linux} docker.io/library/golang:1.26-alpine AS toolchain

FROM toolchain AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOARCH=${TARGETARCH} go build -trimpath -ldflags "-s -w ${VERSION:+-X main.version=$VERSION}" -o /lock-guard .

FROM docker.io/library/alpine:3.23 AS runtime
RUN apk add --no-cache ca-certificates git

# There is no USER: the runner's mounts need root. Files keep the checkout's owner all the same.
FROM runtime
LABEL org.opencontainers.image.title="lock-guard" \
      org.opencontainers.image.description="Checks and repairs Terraform and OpenTofu provider locks" \
      org.opencontainers.image.licenses="MIT"
COPY LICENSE /usr/share/licenses/lock-guard/LICENSE
COPY --from=build /lock-guard /usr/local/bin/lock-guard
# The exec form matters: a shell would drop inputs such as INPUT_GITHUB-TOKEN, and the signal that cancels a run.
ENTRYPOINT ["/usr/local/bin/lock-guard", "action"]
