<package name="Unsaved" format="1">
  <!-- Not yet saved -->
  <data-flow name="Load"/>
</package>
