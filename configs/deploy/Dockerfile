# From the top of the repository: docker build -f configs/deploy/Dockerfile -t hoist:local .
FROM debian:12-slim AS build
WORKDIR /src
COPY . .
RUN rm -rf build && ./dev build

FROM debian:12-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libcpp-httplib0.11 \
       libcurl4 libprometheus-cpp-core1.0 libre2-9 libspdlog1.10 libyaml-0-2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/build/bin/hoist /usr/local/bin/hoist
COPY --from=build /src/build/lib/hoist /usr/local/lib/hoist
COPY --from=build /src/build/share/hoist /usr/local/share/hoist
USER 65532
ENTRYPOINT ["hoist"]
CMD ["serve"]
