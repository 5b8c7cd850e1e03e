<?xml version="1.0" encoding="UTF-8"?>
<!-- Files are elements of a capture only in the list view. -->
<channel name="thunar" version="1.0">
  <property name="default-view" type="string" value="ThunarDetailsView"/>
</channel>
