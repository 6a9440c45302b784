ARG BASE=debian:13-slim

# ./run fetches GCC and CMake with it, since Debian's are too old.
FROM mambaorg/micromamba:2 AS micromamba

FROM ${BASE} AS build
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /src
# The packages get a layer of their own, which a change to the source doesn't redo.
COPY packages.txt .
RUN apt-get update \
    && sed -n 's/^build //p' packages.txt \
    | xargs apt-get install -y --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/*
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY . .
RUN ./run build \
    && deploy/stage-image /image \
    && echo 'harmonium:x:65532:65532::/data:/nonexistent' > /image/etc/passwd \
    && install -d -o 65532 -g 65532 /image/data

FROM scratch
COPY --from=build /image /
USER 65532:65532
# It refuses to start until it has tokens or client certificates, or is told to serve anyone.
ENV PATH=/usr/bin \
    HARMONIUM_LISTEN=0.0.0.0:50051 \
    HARMONIUM_HEALTH_LISTEN=0.0.0.0:50052 \
    HARMONIUM_METRICS_LISTEN=0.0.0.0:9464 \
    HARMONIUM_STORE=/data/harmonium.db
VOLUME /data
EXPOSE 50051 50052 9464
HEALTHCHECK --interval=10s --timeout=5s CMD ["harmonium", "health", "--server", "127.0.0.1:50052"]
ENTRYPOINT ["harmoniumd"]
