# Any glibc image with bash and one of micromamba, mamba or conda.
ARG BUILD_IMAGE=mambaorg/micromamba:2
# The binary brings its own libraries, so any image will do.
ARG RUNTIME_IMAGE=scratch

FROM ${BUILD_IMAGE} AS build
USER 0
# To reuse a checkout's toolchain and compiler cache, mount them and give their paths outside.
ARG SOURCE_DIR=/src
ARG TOOLCHAIN_DIR=/toolchain
ARG JOBS
WORKDIR ${SOURCE_DIR}
# The toolchain first, so that a change to the sources does not download it again.
COPY environment.yml ./
COPY scripts/toolchain scripts/
RUN scripts/toolchain build
COPY . ./
RUN scripts/toolchain build scripts/build release shm-injector \
 && scripts/toolchain build scripts/bundle /opt/shm-injector --with-glibc
# A scanner needs os-release to look up glibc's fixes. Any base image but scratch has its own.
ARG RUNTIME_IMAGE
RUN mkdir -p /image/opt && mv /opt/shm-injector /image/opt/ \
 && if [ "$RUNTIME_IMAGE" = scratch ] && [ -f /etc/os-release ]; then \
      mkdir /image/etc && cp -L /etc/os-release /image/etc/; \
    fi

FROM ${RUNTIME_IMAGE}
LABEL org.opencontainers.image.title="shm-injector" \
      org.opencontainers.image.description="Gives ML pods a /dev/shm of the right size"
COPY --from=build /image /
ENV PATH=/opt/shm-injector/bin:/usr/bin:/bin
# A number, so that the kubelet can check runAsNonRoot. Any other user works too.
USER 65532:65532
ENTRYPOINT ["/opt/shm-injector/bin/shm-injector"]
CMD ["--help"]
