# Neo4j, and kg working on it. See docs/neo4j.md.
name: kg

services:
  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Choose a password of 8 characters or more, with no slash}
      NEO4J_dbms_usage__report_enabled: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
      - neo4j-logs:/logs
    healthcheck:
      # The password goes by the environment, so that no list of processes shows it.
      test: [CMD-SHELL, 'NEO4J_PASSWORD="$${NEO4J_AUTH#*/}" cypher-shell -u neo4j "RETURN 1"']
      interval: 15s
      timeout: 15s
      start_period: 90s

  kg:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # The image brings its own health check.
    command: [serve, --host, 0.0.0.0, --allow-host, kg]
    init: true
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      KG_NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?}
      KG_SERVE_PASSWORD:
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - workspace:/workspace
      - cache:/cache
      - type: bind
        source: ${KG_FILES:?Give the absolute path of the folder with your ontologies and documents}
        target: /data
        read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  neo4j-data:
  neo4j-logs:
  workspace:
  cache:
